#include "formats/npz.h"

#include "fuzz.h"

void parse(std::string_view bytes) {
  const treejit::MemorySource source(bytes);
  readTensors(source, treejit::readNpz(source));
}
