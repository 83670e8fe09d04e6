// Gives a policy its selectRare. It stands apart because it calls back into the formulas, and so,
// like them, must know no instruction set.
#pragma once

namespace treejit::cpu {

template <class Policy>
struct WithRarePaths : Policy {
  template <class Slow>
  static Policy::Float selectRare(const Policy::Bool& mask, Slow slow, const Policy::Float& fast) {
    if (Policy::isNowhere(mask)) [[likely]]
      return fast;
    return Policy::select(mask, slow(), fast);
  }
};

}  // namespace treejit::cpu
