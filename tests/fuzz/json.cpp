#include "formats/json.h"

#include "fuzz.h"

void parse(std::string_view bytes) {
  treejit::numberGridAt(treejit::readJsonFile(std::string(bytes), false), 0);
}
