// Translates the values and stores of a kernel's body at the position that the loops have reached.
#pragma once

#include <vector>

#include "backend/wasm/addresses.h"
#include "backend/wasm/arithmetic.h"
#include "backend/wasm/bundles.h"
#include "kernel/schedule.h"

namespace treejit::wasm {

class Body {
 public:
  // The kernel has no Math instructions left.
  Body(Arithmetic& arithmetic, Addresses& addresses, const kernel::Kernel& kernel,
       const kernel::Schedule& schedule, const Bundles& bundles, int vectorAxis);

  // Inside a loop over `axis`, until the matching `leave`. Only the vector axis has several lanes.
  void enter(int axis, Scalar position, Lanes lanes = {});
  void leave(int axis);
  [[nodiscard]] Lanes lanes() const { return lanes_; }

  // How many loops are open where the value is computed.
  [[nodiscard]] int depthOf(kernel::ValueId value) const;

  // What this value can wait for, if it is a plain load that only instructions take.
  [[nodiscard]] kernel::ValueId firstReaderOfLoad(kernel::ValueId value) const {
    return firstReaders_[value];
  }

  // From now on, loads that only the row needs wait for this local to be above 0.
  void guardRowLoads(Local shortestRowExtent);

  // The operands must have been computed, in this loop or around it.
  void compute(kernel::ValueId value);
  // A store in a bundle is made with the bundle's first, once all their values are computed.
  void store(int number);
  void keep(kernel::ValueId value);
  void reload(kernel::ValueId value);

  Vector& operator[](kernel::ValueId value) { return values_[value]; }

 private:
  // 0 for a value that does not vary along the vector axis.
  [[nodiscard]] int lanesOf(kernel::ValueId value) const;
  Vector translate(kernel::ValueId value);
  Vector load(kernel::ValueId value);
  Vector loadInBundle(kernel::ValueId value);
  Vector selectRare(kernel::ValueId value);

  Arithmetic* arithmetic_;
  Addresses* addresses_;
  const kernel::Kernel* kernel_;
  const kernel::Schedule* schedule_;
  const Bundles* bundles_;
  int vectorAxis_;
  Lanes lanes_;

  std::vector<Vector> values_;
  std::vector<kernel::ValueId> firstReaders_;
  // Counts the steps entered so far, and for each value notes the one that loaded its bundle.
  int step_ = 0;
  std::vector<int> bundleSteps_;
  Local shortestRowExtent_ = Local::None;
  std::vector<uint8_t> isNeededWithoutRow_;
  bool isInRareBranch_ = false;
};

}  // namespace treejit::wasm
