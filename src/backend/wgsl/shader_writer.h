// Writes one shader: its bindings and uniforms, and the functions that reach its buffers.
//
// Slot k is reached through `loadK(index)`, `storeK(index, value)`, `addK(index, value)` and
// `claimK(index, ticket)`. Indices count elements and are u32, so negative strides wrap into place.
// `main` starts with the u32 values `group`, the workgroup's number, and `thread`, within it.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "backend/wgsl/launch_list.h"
#include "base/text.h"
#include "spec/dtype.h"

namespace treejit::wgsl {

constexpr int groupSize = 256;

// A buffer as a shader uses it.
struct Slot {
  DType element = DType::Float32;
  bool loads = false;
  bool stores = false;
  bool adds = false;
  // Keeps the largest ticket.
  bool claims = false;
  // Several invocations may add to one element.
  bool isContended = false;
  // A guess at its size. Where bindings run out, the lightest slots share one.
  double weight = 0;

  [[nodiscard]] bool isWritten() const { return stores || adds || claims; }
};

inline Slot reading(DType element) { return {.element = element, .loads = true}; }
inline Slot writing(DType element) { return {.element = element, .stores = true}; }
inline Slot updating(DType element) { return {.element = element, .loads = true, .stores = true}; }

// A finished shader, with what it takes to dispatch it.
struct Pass {
  struct Binding {
    // Several are staged: copied into one buffer, and back again if they are written.
    std::vector<int> slots;
    bool isWritten = false;
  };

  int shader = 0;
  std::vector<DType> elements;
  std::vector<Binding> bindings;
};

// The shaders of one program.
struct Library {
  Limits limits;
  std::vector<Shader> shaders;
};

// The WGSL type of a kernel's value type. A float64 is only ever its two words.
std::string_view typeName(DType type);
std::string toBits(DType type, std::string_view value);
std::string fromBits(DType type, std::string_view bits);

class ShaderWriter {
 public:
  // Each field is a u32 uniform, `u.NAME`. `u.zero` is a 0 that no compiler can see.
  ShaderWriter(std::vector<Slot> slots, std::vector<std::string_view> fields,
               int parameterCount = 0);

  // The u32 bits of a kernel's parameter.
  [[nodiscard]] std::string parameter(uint64_t index) const;
  // True the first time, when the caller is to `declare` what has this name.
  bool isNew(std::string_view name) { return declared_.emplace(name).second; }
  void declare(std::string_view text) { declarations_ += cat(text, "\n"); }

  // `main` holds the statements of the entry point.
  Pass finish(Library& library, std::string_view main, int threads = groupSize) const;

 private:
  [[nodiscard]] std::string accessors(int slot, int binding, bool isAtomic) const;
  [[nodiscard]] std::string uniforms() const;

  std::vector<Slot> slots_;
  std::vector<std::string_view> fields_;
  int parameterCount_;
  std::set<std::string, std::less<>> declared_;
  std::string declarations_;
};

}  // namespace treejit::wgsl
