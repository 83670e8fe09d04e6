// The whole native library, which docs/native.md describes. Installed, it is <treejit/treejit.h>.
#pragma once

// IWYU pragma: begin_exports
#include "base/error.h"
#include "native/capture.h"
#include "native/files.h"
#include "native/jit.h"
#include "native/loaded.h"
#include "native/traced.h"
#include "ops/ops.h"
#include "runtime/native/thread_pool.h"
#ifdef TREEJIT_HAS_MPI
#include "native/ranks.h"
#endif
// IWYU pragma: end_exports

namespace treejit::native {

// NOLINTBEGIN(misc-unused-using-decls,misc-unused-alias-decls): users need only this namespace.
namespace ops = treejit::ops;
using treejit::DType;
using treejit::Dynamic;
using treejit::Error;
using treejit::setThreadCount;
using treejit::Spec;
using treejit::Value;
// NOLINTEND(misc-unused-using-decls,misc-unused-alias-decls)

}  // namespace treejit::native
