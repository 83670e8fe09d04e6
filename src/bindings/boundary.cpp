// The C++ half of web/core/boundary.ts. Bindings simply throw; none needs a wrapper of its own.
#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <new>
#include <stdexcept>

#include "base/error.h"

namespace treejit {
namespace {

using emscripten::val;

// Allocates nothing in the heap, which may be full.
val report(const val& makeError, ErrorKind kind, const char* message, const char* path = "") {
  return makeError(static_cast<int>(kind), val::u8string(message), val::u8string(path));
}

// `rethrow` throws an escaped exception back in. Catching it here reads its type and frees it.
val translateException(const val& rethrow, const val& makeError) {
  constexpr const char* outOfMemory =
      "treejit is out of memory: its WebAssembly heap holds 4 GiB at most. Work in smaller "
      "batches.";
  try {
    return rethrow();
  } catch (const Error& error) {
    return report(makeError, error.kind(), error.what(), error.path().c_str());
  } catch (const std::bad_alloc&) {
    return report(makeError, ErrorKind::Limit, outOfMemory);
  } catch (const std::length_error&) {
    return report(makeError, ErrorKind::Limit, outOfMemory);
  } catch (const std::exception& error) {
    return report(makeError, ErrorKind::Internal, error.what());
  }
}

}  // namespace

EMSCRIPTEN_BINDINGS(boundary) { emscripten::function("translateException", &translateException); }

}  // namespace treejit
