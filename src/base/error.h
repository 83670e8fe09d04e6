// The one exception type of the core. A message says where, what and what to do.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <utility>

#include "base/text.h"

namespace treejit {

// Each kind is an Error subclass in JavaScript. Internal marks a fault of treejit's own.
enum class ErrorKind : uint8_t {
  Structure,
  Shape,
  DType,
  Value,
  Trace,
  Limit,
  Format,
  Device,
  Internal,
};

class Error : public std::exception {
 public:
  // `path` is in JavaScript spelling, or empty. The message already includes it.
  Error(ErrorKind kind, std::string message, std::string path = {})
      : kind_(kind), message_(std::move(message)), path_(std::move(path)) {}

  [[nodiscard]] const char* what() const noexcept override { return message_.c_str(); }
  [[nodiscard]] ErrorKind kind() const { return kind_; }
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  ErrorKind kind_;
  std::string message_;
  std::string path_;
};

[[noreturn]] void throwError(ErrorKind kind, std::string_view path,
                             std::initializer_list<Piece> message);

template <class... Pieces>
[[noreturn]] void fail(ErrorKind kind, const Pieces&... message) {
  throwError(kind, {}, {Piece(message)...});
}

// Like `fail`, with "path: " put before the message.
template <class... Pieces>
[[noreturn]] void failAt(ErrorKind kind, std::string_view path, const Pieces&... message) {
  throwError(kind, path, {Piece(message)...});
}

[[noreturn]] void failInvariant(const char* expectation);

// Checks one of treejit's own invariants, in every build.
inline void ensure(bool holds, const char* expectation) {
  if (!holds) failInvariant(expectation);
}

}  // namespace treejit
