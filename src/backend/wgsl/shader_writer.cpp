#include "backend/wgsl/shader_writer.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/checked.h"
#include "kernel/kernel.h"

namespace treejit::wgsl {
namespace {

std::string word(uint64_t index) {
  return cat("u.words[", index / 4, "].", std::string_view("xyzw").substr(index % 4, 1));
}

// The read-only bindings come first.
std::vector<Pass::Binding> assignBindings(const std::vector<Slot>& slots, int limit) {
  std::vector<int> heaviestFirst(slots.size());
  std::iota(heaviestFirst.begin(), heaviestFirst.end(), 0);
  const bool areTooMany = std::ssize(slots) > limit;
  if (areTooMany) {
    std::ranges::stable_sort(heaviestFirst, {}, [&](int slot) { return -slots[slot].weight; });
  }
  const size_t aloneCount = areTooMany ? limit - 2 : slots.size();
  std::vector<Pass::Binding> bindings;
  for (const bool isWritten : {false, true}) {
    Pass::Binding staged{.isWritten = isWritten};
    for (size_t rank = 0; rank < slots.size(); ++rank) {
      const int slot = heaviestFirst[rank];
      if (slots[slot].isWritten() != isWritten) continue;
      if (rank < aloneCount) {
        bindings.push_back({{slot}, isWritten});
      } else {
        staged.slots.push_back(slot);
      }
    }
    if (!staged.slots.empty()) bindings.push_back(std::move(staged));
  }
  return bindings;
}

// Narrow elements share their words, so even a plain store of one must be atomic.
bool needsAtomics(const Slot& slot) {
  return slot.isWritten() && (byteSize(slot.element) < 4 || slot.isContended || slot.claims);
}

// The statements that reach one element of a slot, once `locate` has run.
class Element {
 public:
  Element(DType element, int binding, bool isAtomic)
      : element_(element),
        type_(kernel::valueTypeOf(element)),
        buffer_(cat("buffer", binding)),
        isAtomic_(isAtomic) {}

  [[nodiscard]] std::string locate(std::string_view base) const {
    if (!isNarrow()) return cat("let at = ", base, " + index;\n");
    return cat("let place = (", base, " + index) * ", byteSize(element_), "u;\n",
               "let at = place >> 2u;\nlet shift = (place & 3u) * 8u;\n");
  }

  [[nodiscard]] std::string load() const {
    if (byteSize(element_) < 8) return cat("return ", valueIn(currentWord()), ";\n");
    return cat("return vec2(", buffer_, "[2u * at], ", buffer_, "[2u * at + 1u]);\n");
  }

  [[nodiscard]] std::string store(std::string_view value) const {
    if (isNarrow()) return cat("atomicXor(", pointer(), ", ", change(currentWord(), value), ");\n");
    if (isAtomic_) return cat("atomicStore(", pointer(), ", ", toBits(type_, value), ");\n");
    return cat(buffer_, "[at] = ", toBits(type_, value), ";\n");
  }

  [[nodiscard]] std::string add(bool isContended) const {
    if (!isContended) return store(sumWith(currentWord()));
    if (!isNarrow() && isInteger(type_)) {
      return cat("atomicAdd(", pointer(), ", ", toBits(type_, "value"), ");\n");
    }
    const std::string next =
        isNarrow() ? cat("old ^ ", change("old", sumWith("old"))) : toBits(type_, sumWith("old"));
    return cat("var old = ", currentWord(), ";\nloop {\n",
               "  let outcome = atomicCompareExchangeWeak(", pointer(), ", old, ", next, ");\n",
               "  if (outcome.exchanged) { break; }\n  old = outcome.old_value;\n}\n");
  }

  [[nodiscard]] std::string claim() const { return cat("atomicMax(", pointer(), ", value);\n"); }

 private:
  [[nodiscard]] bool isNarrow() const { return byteSize(element_) < 4; }
  [[nodiscard]] int width() const { return 8 * byteSize(element_); }
  [[nodiscard]] std::string mask() const { return cat((1 << width()) - 1, "u"); }
  [[nodiscard]] std::string pointer() const { return cat("&", buffer_, "[at]"); }
  [[nodiscard]] std::string currentWord() const {
    return isAtomic_ ? cat("atomicLoad(", pointer(), ")") : cat(buffer_, "[at]");
  }

  [[nodiscard]] std::string valueIn(std::string_view bits) const {
    if (!isNarrow()) return fromBits(type_, bits);
    if (!isSigned(element_)) return fromBits(type_, cat("((", bits, " >> shift) & ", mask(), ")"));
    const int spare = 32 - width();
    return cat("(bitcast<i32>(", bits, " << (", spare, "u - shift)) >> ", spare, "u)");
  }

  [[nodiscard]] std::string sumWith(std::string_view bits) const {
    return cat("(", valueIn(bits), type_ == DType::Bool ? " | " : " + ", "value)");
  }

  // The bits of a word to flip so that this element becomes `value`.
  [[nodiscard]] std::string change(std::string_view bits, std::string_view value) const {
    return cat("((", bits, " ^ (", toBits(type_, value), " << shift)) & (", mask(), " << shift))");
  }

  DType element_;
  DType type_;
  std::string buffer_;
  bool isAtomic_;
};

}  // namespace

std::string_view typeName(DType type) {
  switch (type) {
    case DType::Bool: return "bool";
    case DType::Int32: return "i32";
    case DType::UInt32: return "u32";
    case DType::Float32: return "f32";
    default: return "vec2<u32>";
  }
}

std::string toBits(DType type, std::string_view value) {
  if (type == DType::UInt32) return std::string(value);
  return cat(type == DType::Bool ? "u32(" : "bitcast<u32>(", value, ")");
}

std::string fromBits(DType type, std::string_view bits) {
  if (type == DType::UInt32) return std::string(bits);
  if (type == DType::Bool) return cat("(", bits, " != 0u)");
  return cat("bitcast<", typeName(type), ">(", bits, ")");
}

ShaderWriter::ShaderWriter(std::vector<Slot> slots, std::vector<std::string_view> fields,
                           int parameterCount)
    : slots_(std::move(slots)), fields_(std::move(fields)), parameterCount_(parameterCount) {}

std::string ShaderWriter::parameter(uint64_t index) const { return word(slots_.size() + index); }

std::string ShaderWriter::accessors(int slot, int binding, bool isAtomic) const {
  const Slot& use = slots_[slot];
  const Element element(use.element, binding, isAtomic);
  const std::string_view type = typeName(kernel::valueTypeOf(use.element));
  const auto body = [&](const std::string& statements) {
    return cat(" {\n", indented(element.locate(word(slot)) + statements), "}\n");
  };
  const std::string takesValue = cat(slot, "(index: u32, value: ", type, ")");
  std::string text;
  if (use.loads) text += cat("fn load", slot, "(index: u32) -> ", type, body(element.load()));
  if (use.stores) text += cat("fn store", takesValue, body(element.store("value")));
  if (use.adds) text += cat("fn add", takesValue, body(element.add(use.isContended)));
  if (use.claims) text += cat("fn claim", takesValue, body(element.claim()));
  return text;
}

// Recorder::dispatch fills them in this order.
std::string ShaderWriter::uniforms() const {
  std::string text = "struct Uniforms {\n  zero: u32,\n  groups: u32,\n";
  for (const std::string_view field : fields_) text += cat("  ", field, ": u32,\n");
  return cat(text, "  // Where each buffer starts, and then the parameters.\n",
             "  words: array<vec4<u32>, ", ceilDivide(std::ssize(slots_) + parameterCount_, 4),
             ">,\n}\n@group(1) @binding(0) var<uniform> u: Uniforms;\n");
}

Pass ShaderWriter::finish(Library& library, std::string_view main, int threads) const {
  Pass pass{.bindings = assignBindings(slots_, library.limits.storageBuffers)};
  for (const Slot& slot : slots_) pass.elements.push_back(slot.element);

  Shader shader{uniforms()};
  std::string functions;
  for (int number = 0; number < std::ssize(pass.bindings); ++number) {
    const Pass::Binding& binding = pass.bindings[number];
    const bool isAtomic =
        std::ranges::any_of(binding.slots, [&](int slot) { return needsAtomics(slots_[slot]); });
    ++(binding.isWritten ? shader.writeCount : shader.readCount);
    shader.code += cat("@group(0) @binding(", number, ") var<storage, ",
                       binding.isWritten ? "read_write" : "read", "> buffer", number, ": array<",
                       isAtomic ? "atomic<u32>" : "u32", ">;\n");
    for (const int slot : binding.slots) functions += accessors(slot, number, isAtomic);
  }
  shader.code += cat("\n", functions, declarations_, "\n@compute @workgroup_size(", threads, R"()
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>,
        @builtin(local_invocation_index) thread: u32) {
  let group = id.x + id.y * grid.x;
  if (group >= u.groups) { return; }
)",
                     indented(main), "}\n");
  pass.shader = static_cast<int>(library.shaders.size());
  library.shaders.push_back(std::move(shader));
  return pass;
}

}  // namespace treejit::wgsl
