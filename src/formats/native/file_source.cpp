#include "formats/native/file_source.h"

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "base/error.h"

namespace treejit {

FileSource::FileSource(const std::string& path) {
  // This also refuses folders and pipes, which opening would accept or wait for.
  std::error_code error;
  size_ = std::filesystem::file_size(path, error);
  if (error) fail(ErrorKind::Format, path, ": ", error.message(), ".");
  file_ = {std::fopen(path.c_str(), "rb"), [](std::FILE* file) { return std::fclose(file); }};
  if (!file_) fail(ErrorKind::Format, path, ": ", std::strerror(errno), ".");
}

void FileSource::copy(uint64_t offset, std::span<char> out) const {
  if (out.empty()) return;
  if (fseeko(file_.get(), static_cast<off_t>(offset), SEEK_SET) != 0 ||
      std::fread(out.data(), 1, out.size(), file_.get()) != out.size()) {
    fail(ErrorKind::Format, "the file became shorter or unreadable after it was opened.");
  }
}

}  // namespace treejit
