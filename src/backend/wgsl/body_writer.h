// Writes a kernel's body as WGSL statements. Value k is `vK`, and the position on axis k is `iK`.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "backend/wgsl/shader_writer.h"
#include "kernel/schedule.h"

namespace treejit::wgsl {

// A slot for each of the kernel's buffers.
std::vector<Slot> slotsOf(const kernel::Kernel& kernel);

inline std::string nameOf(kernel::ValueId value) { return cat("v", value); }

class BodyWriter {
 public:
  BodyWriter(const kernel::Kernel& kernel, ShaderWriter& shader);

  [[nodiscard]] const kernel::Schedule& schedule() const { return schedule_; }

  // A u32 expression.
  [[nodiscard]] std::string size(const Dim& dim) const;
  // Defines the positions on the axes first <= axis < end, from their row-major number `flat`.
  [[nodiscard]] std::string positions(int first, int end, std::string_view flat) const;
  // The element that an access reaches, with the value `offset` added if there is one.
  [[nodiscard]] std::string address(uint64_t access, kernel::ValueId offset) const;
  [[nodiscard]] std::string load(kernel::ValueId load) const;
  [[nodiscard]] std::string store(int store) const;

  // Says that the caller has declared this value itself.
  void assume(kernel::ValueId value) { isKnown_[value] = 1; }
  // What these stores take.
  [[nodiscard]] std::vector<kernel::ValueId> operandsOf(std::span<const int> stores) const;
  // Computes the values that `roots` need, except those that vary along the row.
  std::string computeOutsideRow(std::span<const kernel::ValueId> roots);
  // Computes the rest, for the scope of one loop over the row.
  std::string computeInRow(std::span<const kernel::ValueId> roots);
  // Computes and makes the stores that are not in the row.
  std::string finalStores();

 private:
  std::string compute(std::span<const kernel::ValueId> roots, bool inRow);
  std::string define(kernel::ValueId value);
  std::string expression(kernel::ValueId value);
  std::string mathCall(const kernel::Instruction& instruction);

  const kernel::Kernel* kernel_;
  ShaderWriter* shader_;
  kernel::Schedule schedule_;
  std::vector<uint8_t> isKnown_;
};

}  // namespace treejit::wgsl
