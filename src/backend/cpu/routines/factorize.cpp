// Cholesky and LU, arranged so that nearly all their work subtracts multiples of rows from a row.
#include <algorithm>
#include <cmath>
#include <limits>

#include "backend/cpu/routines/routines.h"
#include "backend/cpu/tiles.h"

namespace treejit::cpu {
namespace {

// This many rows stay in the cache while they update all the rows below.
constexpr size_t panelRows = 16;

double read(const Problem& problem, const std::byte* data, size_t index) {
  return problem.type == DType::Float32 ? reinterpret_cast<const float*>(data)[index]
                                        : reinterpret_cast<const double*>(data)[index];
}

void write(const Problem& problem, size_t index, double value) {
  if (problem.type == DType::Float32) {
    reinterpret_cast<float*>(problem.result)[index] = static_cast<float>(value);
  } else {
    reinterpret_cast<double*>(problem.result)[index] = value;
  }
}

// Turns the upper half into the transposed factor. `factors` has room for one column.
bool factorUpper(double* upper, size_t size, double* factors) {
  for (size_t first = 0; first < size; first += panelRows) {
    const size_t end = std::min(first + panelRows, size);
    for (size_t row = first; row < size; ++row) {
      double* diagonal = upper + (row * size) + row;
      const double* above = upper + (first * size) + row;
      const size_t count = std::min(row, end) - first;
      for (size_t k = 0; k < count; ++k) factors[k] = above[k * size];
      subtractRows(diagonal, above, size, factors, count, size - row);
      if (row >= end) continue;
      if (!(*diagonal > 0)) return false;
      const double root = std::sqrt(*diagonal);
      for (size_t column = 1; column < size - row; ++column) diagonal[column] /= root;
      *diagonal = root;
    }
  }
  return true;
}

// Eliminates below the diagonal in the columns first <= column < end, and nowhere to their right.
void factorPanel(double* matrix, size_t size, size_t stride, size_t first, size_t end) {
  for (size_t column = first; column < end; ++column) {
    double* pivotRow = matrix + (column * stride);
    double* largest = pivotRow;
    for (size_t row = column + 1; row < size; ++row) {
      double* candidate = matrix + (row * stride);
      if (std::abs(candidate[column]) > std::abs(largest[column])) largest = candidate;
    }
    if (largest != pivotRow) std::swap_ranges(pivotRow + first, pivotRow + stride, largest + first);
    for (size_t row = column + 1; row < size; ++row) {
      double* target = matrix + (row * stride);
      const double factor = target[column] /= pivotRow[column];
      for (size_t right = column + 1; right < end; ++right)
        target[right] -= factor * pivotRow[right];
    }
  }
}

// Whether the matrix has only zeros on that side of its diagonal.
bool isEmptyOnSide(const Problem& problem, bool above) {
  const size_t size = problem.size;
  for (size_t row = 0; row < size; ++row) {
    for (size_t column = above ? row + 1 : 0; column < (above ? size : row); ++column) {
      if (read(problem, problem.input, (row * size) + column) != 0) return false;
    }
  }
  return true;
}

}  // namespace

void cholesky(const Problem& problem) {
  const size_t size = problem.size;
  auto* upper = reinterpret_cast<double*>(problem.scratch);
  for (size_t row = 0; row < size; ++row) {
    for (size_t column = 0; column <= row; ++column) {
      upper[(column * size) + row] = read(problem, problem.input, (row * size) + column);
    }
  }
  const bool isDefinite = factorUpper(upper, size, upper + (size * size));
  for (size_t row = 0; row < size; ++row) {
    for (size_t column = 0; column < size; ++column) {
      const double lower =
          isDefinite ? upper[(column * size) + row] : std::numeric_limits<double>::quiet_NaN();
      write(problem, (row * size) + column, column <= row ? lower : 0);
    }
  }
}

void solve(const Problem& problem) {
  const size_t size = problem.size;
  const size_t sides = problem.sides;
  const size_t stride = size + sides;
  // An upper triangle needs no elimination, and a lower one is an upper one read from its end.
  const bool isLower = isEmptyOnSide(problem, true);
  const bool isTriangular = isLower || isEmptyOnSide(problem, false);
  const auto place = [&](size_t index) { return isLower ? size - 1 - index : index; };
  // The right-hand sides stand beside the matrix, and so take part in the elimination.
  auto* matrix = reinterpret_cast<double*>(problem.scratch);
  for (size_t row = 0; row < size; ++row) {
    for (size_t column = 0; column < stride; ++column) {
      matrix[(row * stride) + column] =
          column < size ? read(problem, problem.input, (place(row) * size) + place(column))
                        : read(problem, problem.rightSide, (place(row) * sides) + column - size);
    }
  }
  for (size_t first = 0; first < size && !isTriangular; first += panelRows) {
    const size_t end = std::min(first + panelRows, size);
    factorPanel(matrix, size, stride, first, end);
    for (size_t row = first + 1; row < size; ++row) {
      double* target = matrix + (row * stride);
      subtractRows(target + end, matrix + (first * stride) + end, stride, target + first,
                   std::min(row, end) - first, stride - end);
    }
  }
  for (size_t row = size; row-- > 0;) {
    double* target = matrix + (row * stride);
    if (row + 1 < size) {
      subtractRows(target + size, target + stride + size, stride, target + row + 1, size - row - 1,
                   sides);
    }
    for (size_t side = 0; side < sides; ++side) {
      write(problem, (place(row) * sides) + side, target[size + side] /= target[row]);
    }
  }
}

}  // namespace treejit::cpu
