#include "backend/wasm/module.h"

#include <cstdint>
#include <string_view>

#include "base/leb128.h"
#include "base/text.h"

namespace treejit::wasm {
namespace {

using namespace std::string_view_literals;

enum class Section : uint8_t { Custom, Type, Import, Function, Export = 7, Code = 10 };

constexpr char integerType = 0x7F;
constexpr char vectorType = 0x7B;
constexpr char functionType = 0x60;
constexpr char noResult = 0x40;

void putUnsigned(std::string& out, uint32_t number) { appendLeb128(out, number); }

void putSigned(std::string& out, int32_t number) {
  for (; number < -0x40 || number >= 0x40; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number & 0x7F);
}

void putSized(std::string& out, std::string_view bytes) {
  putUnsigned(out, bytes.size());
  out += bytes;
}

void putSection(std::string& out, Section section, size_t count, std::string_view items,
                std::string_view name = {}) {
  std::string content;
  if (section == Section::Custom) putSized(content, name);
  putUnsigned(content, count);
  content += items;
  out += static_cast<char>(section);
  putSized(out, content);
}

void putCode(std::string& out, const Code& item, const Function& function) {
  const auto number = static_cast<uint16_t>(item.op);
  if (number < saturatingGroup) {
    out += static_cast<char>(number);
  } else {
    out += number < vectorGroup ? '\xFC' : '\xFD';
    putUnsigned(out, number % saturatingGroup);
  }
  if (opensBlock(item.op)) out += noResult;
  // These name their memories.
  if (item.op == Op::MemoryCopy) out += '\0';
  if (item.op == Op::MemoryCopy || item.op == Op::MemoryFill) out += '\0';
  if (item.op == Op::I32Const) putSigned(out, item.value);
  if (hasOffset(item.op)) out += '\0';  // No alignment is promised.
  if (hasOffset(item.op) || namesLocal(item.op) || namesDepth(item.op))
    putUnsigned(out, item.value);
  if (hasLane(item.op)) out += static_cast<char>(item.lane);
  if (hasBytes(item.op)) {
    out.append(reinterpret_cast<const char*>(function.pool[item.value].data()), sizeof(Bits));
  }
}

// Appends the function's body to `bodies`, and the list of its seldom taken branches to `hints`.
void putFunction(std::string& bodies, std::string& hints, const Function& function) {
  std::string body = "\2";
  putUnsigned(body, function.integerCount);
  body += integerType;
  putUnsigned(body, function.vectorCount);
  body += vectorType;
  std::string branches;
  uint32_t branchCount = 0;
  for (const Code& item : function.code) {
    if (item.op == Op::If && item.lane != 0) {
      putUnsigned(branches, body.size());
      putSized(branches, "\0"sv);
      ++branchCount;
    }
    putCode(body, item, function);
  }
  putCode(body, {Op::End}, function);
  putSized(bodies, body);
  putUnsigned(hints, branchCount);
  hints += branches;
}

}  // namespace

std::string encodeModule(std::span<const Function> functions, bool sharesMemory) {
  std::string types;
  std::string declarations;
  std::string exports;
  std::string hints;
  std::string bodies;
  const size_t count = functions.size();
  for (uint32_t index = 0; index < count; ++index) {
    types += functionType;
    putSized(types, std::string(functions[index].parameterCount, integerType));
    types += '\0';
    putUnsigned(declarations, index);
    putSized(exports, cat(index));
    exports += '\0';
    putUnsigned(exports, index);
    putUnsigned(hints, index);
    putFunction(bodies, hints, functions[index]);
  }
  std::string out("\0asm\1\0\0\0"sv);
  putSection(out, Section::Type, count, types);
  // A shared memory must state its maximum, of 65,536 pages.
  putSection(out, Section::Import, 1,
             sharesMemory ? "\4core\6memory\2\3\0\x80\x80\4"sv : "\4core\6memory\2\0\0"sv);
  putSection(out, Section::Function, count, declarations);
  putSection(out, Section::Export, count, exports);
  putSection(out, Section::Custom, count, hints, "metadata.code.branch_hint");
  putSection(out, Section::Code, count, bodies);
  return out;
}

}  // namespace treejit::wasm
