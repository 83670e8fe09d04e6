#include "fuzz.h"
#include "nest/compare.h"
#include "nest/path.h"
#include "nest/serialize.h"

void parse(std::string_view bytes) {
  using namespace treejit;
  const Structure structure = decodeStructure(bytes);
  ensure(decodeStructure(encodeStructure(structure)) == structure, "encoding loses nothing");
  ensure(Comparison(structure, structure, Match::Exact).matches(), "a structure matches itself");
  structureText(structure);
  Comparison(structure, structure.subtree(structure.nodeCount() / 2)).require("tree", "");
}
