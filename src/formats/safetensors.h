// safetensors: the length of a JSON header, the header, then the tensors' bytes without gaps.
//
// The format has no complex128. Such a tensor is stored as F64 with a last axis of 2, which any
// reader takes, and the metadata says which tensors those are.
#pragma once

#include <vector>

#include "formats/writer.h"

namespace treejit {

Document readSafetensors(const ByteSource& source);

FileLayout layOutSafetensors(const std::vector<NamedTensor>& tensors, Metadata metadata);

}  // namespace treejit
