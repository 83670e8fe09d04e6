#include "base/error.h"

namespace treejit {

void throwError(ErrorKind kind, std::string_view path, std::initializer_list<Piece> message) {
  throw Error(kind, cat(path, path.empty() ? "" : ": ", joinPieces(message)), std::string(path));
}

void failInvariant(const char* expectation) {
  fail(ErrorKind::Internal, "treejit expected that ", expectation,
       ". This is a fault in treejit; please report it.");
}

}  // namespace treejit
