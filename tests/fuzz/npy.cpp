#include "fuzz.h"

void parse(std::string_view bytes) {
  const treejit::MemorySource source(bytes);
  readTensors(source, treejit::readDocument(source, "any.npy"));
}
