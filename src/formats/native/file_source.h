// A file on disk, read in pieces as they are needed.
#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "formats/bytes.h"

namespace treejit {

class FileSource final : public ByteSource {
 public:
  // Throws a Format error with the system's reason if the file cannot be read.
  explicit FileSource(const std::string& path);

  [[nodiscard]] uint64_t size() const override { return size_; }

 private:
  void copy(uint64_t offset, std::span<char> out) const override;

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, nullptr};
  uint64_t size_ = 0;
};

}  // namespace treejit
