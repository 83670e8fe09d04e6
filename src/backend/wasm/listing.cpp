#include "backend/wasm/listing.h"

#include <array>
#include <bit>
#include <string_view>

#include "backend/wasm/loops.h"
#include "backend/wasm/matmul_parts.h"
#include "backend/wasm/tiles.h"
#include "backend/wasm/transposing.h"
#include "base/text.h"
#include "kernel/contraction.h"

namespace treejit::wasm {
namespace {

std::string_view enumeratorOf(Op op) {
  switch (op) {
#define TREEJIT_NAME(name, code) \
  case Op::name: return #name;
    TREEJIT_WASM_OPS(TREEJIT_NAME)
#undef TREEJIT_NAME
    default: return {};
  }
}

// "I32x4TruncSatF32x4S" is "i32x4.trunc_sat_f32x4_s".
std::string nameOf(Op op) {
  std::string name;
  char separator = op == Op::BrIf ? '_' : '.';
  for (const char letter : enumeratorOf(op)) {
    const bool isCapital = letter >= 'A' && letter <= 'Z';
    if (isCapital && !name.empty()) {
      name += separator;
      separator = '_';
    }
    name += isCapital ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return name;
}

std::string localName(const Function& function, int local) {
  local -= function.parameterCount;
  if (local < 0) return cat("$p", local + function.parameterCount);
  return local < function.integerCount ? cat("$i", local)
                                       : cat("$v", local - function.integerCount);
}

std::string textOf(const Function& function, const Code& item) {
  std::string text = nameOf(item.op);
  if (namesLocal(item.op)) text += " " + localName(function, item.value);
  if (namesDepth(item.op) || item.op == Op::I32Const) text += cat(" ", item.value);
  if (hasOffset(item.op) && item.value != 0) text += cat(" offset=", item.value);
  if (hasLane(item.op)) text += cat(" ", item.lane);
  if (item.op == Op::I8x16Shuffle) {
    for (const uint8_t byte : std::bit_cast<std::array<uint8_t, 16>>(function.pool[item.value])) {
      text += cat(" ", byte);
    }
  } else if (item.op == Op::V128Const) {
    text += " i32x4";
    for (const uint32_t word : std::bit_cast<std::array<uint32_t, 4>>(function.pool[item.value])) {
      text += " 0x";
      for (int shift = 28; shift >= 0; shift -= 4)
        text += "0123456789abcdef"[(word >> shift) & 15U];
    }
  }
  return text;
}

// One line holds the instructions of one statement.
bool endsLine(Op op) {
  const bool isStore = op == Op::MemoryCopy || op == Op::MemoryFill || op == Op::V128Store ||
                       (op >= Op::V128Store8Lane && op <= Op::V128Store64Lane);
  return op < Op::Select || op == Op::LocalSet || op == Op::LocalTee || isStore;
}

std::string listFunction(std::string_view remark, const Function& function) {
  std::string text = cat(";; ", remark, "\n(func");
  const int firstVector = function.parameterCount + function.integerCount;
  for (int local = 0; local < firstVector + function.vectorCount; ++local) {
    text +=
        cat(local % 4 == 0 ? "\n  (" : " (", local < function.parameterCount ? "param " : "local ",
            localName(function, local), local < firstVector ? " i32)" : " v128)");
  }
  int depth = 1;
  bool isLineOpen = false;
  for (const Code& item : function.code) {
    if (item.op == Op::End || item.op == Op::Else) --depth;
    text += isLineOpen ? "  " : "\n" + std::string(2 * depth, ' ');
    text += textOf(function, item);
    if (opensBlock(item.op) || item.op == Op::Else) ++depth;
    isLineOpen = !endsLine(item.op);
  }
  return text + "\n)\n";
}

}  // namespace

std::string listKernel(const kernel::Kernel& kernel, Features features) {
  const auto listLoops = [&](std::string_view remark, const kernel::Kernel& loops) {
    return listFunction(cat(remark, ": (arguments, begin, end, scratch)"),
                        emitLoops(loops, features).function);
  };
  if (kernel.kind == kernel::Kind::Routine) return ";; This routine is part of the core.\n";
  if (kernel.kind != kernel::Kind::Matmul) {
    std::string text = listLoops("The loops", kernel);
    if (const std::optional<Transposition> transposition = findTransposition(kernel)) {
      text += listLoops("At large sizes, each block once it is transposed", transposition->block);
    }
    return text;
  }
  if (const std::optional<kernel::Kernel> loop = matmulAsLoop(kernel))
    return listLoops("The product as loops", *loop);
  const std::vector<Function> tiles = emitTiles(contractionOf(kernel).type, features);
  const TileShape largest{.height = static_cast<int>(tiles.size() / shapesPerHeight) - 1};
  return listFunction("The main tile, which all products share: (job, right, tiles, results)",
                      tiles[largest.number()]) +
         listLoops("The epilogue of each block", epilogueOf(kernel));
}

}  // namespace treejit::wasm
