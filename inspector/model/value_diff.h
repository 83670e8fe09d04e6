// Two values, or a value and its specs, paired by key.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/outline.h"
#include "nest/compare.h"

namespace treejit::inspector {

enum class Change : uint8_t { Same, Changed, OnlyLeft, OnlyRight };

struct DiffRow {
  // `expected` is the left one.
  NodePair nodes;
  Change change = Change::Same;
  // How they differ, where their summaries do not say it all.
  std::string note;
};

struct ValueDiff {
  // Every difference and every pair of leaves, in the left value's order; then what it lacks.
  std::vector<DiffRow> rows;
  // False if the tensors were too large to read them all.
  bool comparedAllElements = true;
};

ValueDiff diffValues(const Outline& left, const Outline& right);

}  // namespace treejit::inspector
