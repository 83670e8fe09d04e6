#include "kernel/plan_words.h"

#include <type_traits>
#include <utility>

namespace treejit {
namespace {

template <class Part, class Whole>
concept Is = std::is_same_v<std::remove_const_t<Part>, Whole>;

template <class Part>
concept Scalar = std::is_scalar_v<Part>;

// Lists the fields of each record once, for both directions.
template <class Part>
void fieldsOf(Part& part, auto& coder) {
  const auto code = [&](auto&... fields) { (coder.code(fields), ...); };
  if constexpr (Is<Part, Plan>) {
    code(part.buffers, part.inputCount, part.outputCount, part.results, part.kernels, part.steps);
  } else if constexpr (Is<Part, PlanBuffer>) {
    code(part.dtype, part.count, part.firstStep, part.lastStep);
  } else if constexpr (Is<Part, Step>) {
    code(part.kernel, part.buffers, part.parameters, part.kind, part.operandCount, part.carryCount,
         part.sequenceCount, part.backwards, part.callback, part.regions);
  } else if constexpr (Is<Part, kernel::Kernel>) {
    code(part.kind, part.routine, part.extents, part.parallelCount, part.vectorAxis,
         part.splitTotal, part.buffers, part.parameterCount, part.accesses, part.body, part.stores);
  } else if constexpr (Is<Part, kernel::Access>) {
    code(part.buffer, part.offset, part.strides);
  } else if constexpr (Is<Part, kernel::Instruction>) {
    code(part.opcode, part.type, part.operands[0], part.operands[1], part.operands[2],
         part.immediate);
  } else if constexpr (Is<Part, kernel::Store>) {
    code(part.access, part.value, part.offset, part.inRow, part.accumulates);
  } else if constexpr (Is<Part, Dim::Term>) {
    code(part.coefficient, part.factors);
  } else {
    code(part.symbol, part.numerator, part.divisor);
  }
}

class Encoder {
 public:
  template <class Part>
  void code(const Part& part) {
    if constexpr (Scalar<Part>) {
      words.push_back(static_cast<uint32_t>(part));
      if constexpr (sizeof(Part) > 4) words.push_back(static_cast<uint32_t>(part >> 32U));
    } else if constexpr (requires { part.size(); }) {
      code(static_cast<uint32_t>(part.size()));
      for (const auto& item : part) code(item);
    } else if constexpr (requires { *part; }) {
      code(static_cast<bool>(part));
      if (part) code(*part);
    } else if constexpr (Is<Part, Dim>) {
      code(part.constant());
      code(part.terms());
    } else {
      fieldsOf(part, *this);
    }
  }

  std::vector<uint32_t> words;
};

class Decoder {
 public:
  explicit Decoder(std::span<const uint32_t> words) : next_(words.begin()) {}

  template <class Part>
  Part read() {
    Part part{};
    code(part);
    return part;
  }

  template <class Part>
  void code(Part& part) {
    if constexpr (Scalar<Part>) {
      uint64_t bits = *next_++;
      if constexpr (sizeof(Part) > 4) bits |= uint64_t{*next_++} << 32U;
      part = static_cast<Part>(bits);
    } else if constexpr (requires { part.size(); }) {
      part.resize(read<uint32_t>());
      for (auto& item : part) code(item);
    } else {
      fieldsOf(part, *this);
    }
  }

  void code(std::optional<Dim>& dim) {
    if (read<bool>()) dim = read<Dim>();
  }

  void code(std::shared_ptr<const Plan>& plan) {
    if (read<bool>()) plan = std::make_shared<const Plan>(read<Plan>());
  }

  void code(Dim& dim) {
    dim = read<int64_t>();
    for (const Dim::Term& term : read<std::vector<Dim::Term>>()) {
      Dim product = term.coefficient;
      for (const Dim::Factor& factor : term.factors) {
        product = product * (factor.symbol >= 0 ? Dim::symbol(factor.symbol)
                                                : floorDivide(factor.numerator, factor.divisor));
      }
      dim = dim + product;
    }
  }

 private:
  std::span<const uint32_t>::iterator next_;
};

}  // namespace

std::vector<uint32_t> encodePlan(const Plan& plan) {
  Encoder encoder;
  encoder.code(plan);
  return std::move(encoder.words);
}

Plan decodePlan(std::span<const uint32_t> words) { return Decoder(words).read<Plan>(); }

}  // namespace treejit
