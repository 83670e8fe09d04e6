// NumPy's npz format: a zip archive with one npy file for each name. Metadata, if there is any, is
// one more member, __metadata__.json.
#pragma once

#include <vector>

#include "formats/writer.h"

namespace treejit {

Document readNpz(const ByteSource& source);

// Members are stored without compression, as by numpy.savez.
FileLayout layOutNpz(const std::vector<NamedTensor>& tensors, const Metadata& metadata);

}  // namespace treejit
