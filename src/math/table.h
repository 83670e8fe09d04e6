// Constants that differ between the two widths.
#pragma once

#include <span>

namespace treejit::math {

// A polynomial's coefficients, lowest power first, or the parts of one long number.
struct Table {
  std::span<const double> float32;
  std::span<const double> float64;
};

}  // namespace treejit::math
