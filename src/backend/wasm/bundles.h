// Strided accesses to neighbouring elements, such as the columns of an [n, 3] array or the parts of
// complex numbers. Together they move whole vectors, which shuffles take apart or put together.
#pragma once

#include <span>
#include <vector>

#include "backend/wasm/memory.h"
#include "kernel/schedule.h"

namespace treejit::wasm {

// Numbers of loads or of stores, each one element further on than the one before.
using Bundle = std::vector<int>;

struct Bundles {
  Bundles(const kernel::Kernel& kernel, const kernel::Schedule& schedule, int vectorAxis);

  // For each value and for each store. A load or store that goes alone has an empty one.
  std::vector<Bundle> ofValue;
  std::vector<Bundle> ofStore;
};

// Whether the step fills whole vectors. If not, the members must go one by one.
bool suitsBundles(DType element, Lanes lanes);
// The place is that of the first member.
std::vector<Vector> loadBundle(Assembler& code, const Place& place, int memberCount, int lanes);
void storeBundle(Assembler& code, const Place& place, std::span<const Vector> members, int lanes);

}  // namespace treejit::wasm
