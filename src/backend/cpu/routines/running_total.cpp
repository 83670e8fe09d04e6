// Running sums and products. Floats are totalled with more digits than they have.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "backend/cpu/routines/routines.h"

namespace treejit::cpu {
namespace {

template <class Element, class Total = Element>
void scan(const Problem& problem, bool multiplies) {
  const auto* input = reinterpret_cast<const Element*>(problem.input);
  auto* result = reinterpret_cast<Element*>(problem.result);
  Total total = result[0] = input[0];
  for (size_t index = 1; index < problem.size; ++index) {
    total = multiplies ? total * input[index] : total + input[index];
    result[index] = static_cast<Element>(total);
  }
}

// Gives the sum so far. The rounding errors add up beside the total, off its critical path.
double addCompensated(double& total, double& lost, double term) {
  const double sum = total + term;
  const double added = sum - total;
  lost += (total - (sum - added)) + (term - added);
  total = sum;
  return std::abs(lost) > 0 ? total + lost : total;
}

template <class Element, class Total = Element>
void sumDownColumns(const Problem& problem) {
  constexpr size_t blockWidth = 1024;
  constexpr bool compensates = std::is_same_v<Element, double>;
  const auto* input = reinterpret_cast<const Element*>(problem.input);
  auto* result = reinterpret_cast<Element*>(problem.result);
  const size_t columns = problem.sides;
  const size_t count = problem.size * columns;
  std::array<Total, compensates ? 2 * blockWidth : blockWidth> totals;
  for (size_t first = 0; first < columns; first += blockWidth) {
    const size_t width = std::min(blockWidth, columns - first);
    // Only -0 leaves every first element as it is.
    std::fill_n(totals.begin(), compensates ? 2 * width : width, -Total{0});
    for (size_t start = first; start < count; start += columns) {
      for (size_t column = 0; column < width; ++column) {
        const Element term = input[start + column];
        if constexpr (compensates) {
          result[start + column] = addCompensated(totals[column], totals[width + column], term);
        } else {
          result[start + column] = static_cast<Element>(totals[column] += term);
        }
      }
    }
  }
}

void compensatedSum(const Problem& problem) {
  const auto* input = reinterpret_cast<const double*>(problem.input);
  auto* result = reinterpret_cast<double*>(problem.result);
  double total = result[0] = input[0];
  double lost = 0;
  for (size_t index = 1; index < problem.size; ++index) {
    result[index] = addCompensated(total, lost, input[index]);
  }
}

}  // namespace

void runningTotal(const Problem& problem, bool multiplies) {
  if (problem.sides > 1 && problem.type == DType::Float64) {
    sumDownColumns<double>(problem);
  } else if (problem.sides > 1) {
    (isFloat(problem.type) ? sumDownColumns<float, double> : sumDownColumns<uint32_t>)(problem);
  } else if (problem.type == DType::Float32) {
    scan<float, double>(problem, multiplies);
  } else if (problem.type != DType::Float64) {
    (byteSize(problem.type) == 4 ? scan<uint32_t> : scan<uint64_t>)(problem, multiplies);
  } else if (multiplies) {
    scan<double>(problem, true);
  } else {
    compensatedSum(problem);
  }
}

}  // namespace treejit::cpu
