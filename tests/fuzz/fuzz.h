// The entry point of each fuzz target. Any input may be refused, but only with a user's error.
#pragma once

#include <cstdlib>
#include <string_view>

#include "base/error.h"
#include "formats/tensor_data.h"

// Each target defines this.
void parse(std::string_view bytes);

inline void readTensors(const treejit::ByteSource& source, const treejit::Document& document) {
  for (const treejit::StoredTensor& tensor : document.tensors) treejit::readTensor(source, tensor);
}

// NOLINTNEXTLINE(misc-definitions-in-headers,readability-identifier-naming): one file includes it.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    parse({data, size});
  } catch (const treejit::Error& error) {
    if (error.kind() == treejit::ErrorKind::Internal) std::abort();
  }
  return 0;
}
