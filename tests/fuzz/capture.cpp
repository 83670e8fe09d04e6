// An input is a file as the viewers open it. One that starts with "{" holds the parts of a capture
// with a zero byte between them, as a safetensors header would stop every change of length:
// activity.json, values.json, and the part "0", for a structure. Any other file's first byte
// chooses its name.
#include "formats/capture.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "formats/report.h"
#include "formats/writer.h"
#include "fuzz.h"
#include "model/elements.h"
#include "model/graph_layout.h"
#include "model/history.h"
#include "model/name_groups.h"
#include "model/tree_rows.h"
#include "model/value_diff.h"

namespace {

using namespace treejit;
using namespace treejit::inspector;

std::string captureOf(std::string_view parts) {
  std::vector<NamedTensor> tensors{{"1", DType::Float32, {1, 2}, "12345678"}};
  for (const std::string name : {"activity.json", "values.json", "0"}) {
    const std::string_view part = name == "0" ? parts : parts.substr(0, parts.find('\0'));
    parts.remove_prefix(std::min(part.size() + 1, parts.size()));
    tensors.push_back({name, DType::UInt8, {std::ssize(part)}, part});
  }
  return writeFile(FileFormat::Safetensors, tensors, {{"treejit.capture", "1"}});
}

void view(const capture::Program& program) {
  layOut(program.nodes, std::vector<float>(program.nodes.size(), 80));
  for (const auto& node : program.nodes) {
    for (const auto& region : node.regions) view(*region);
  }
}

void view(const capture::Activity& activity) {
  History history;
  history.update(activity);
  for (const auto& [key, program] : activity.programs) view(*program);
  for (const capture::Call& call : activity.calls) std::ignore = history.traceName(call.key);
  for (const capture::Function& function : activity.functions) {
    for (const capture::Trace& trace : function.traces) {
      history.select({function.id, trace.number});
      compareSignatures(function.traces.front(), trace);
    }
  }
}

void view(const capture::Value& value, const capture::Value& other) {
  const auto outline = groupedByName(std::make_shared<const Outline>(value));
  TreeRows rows(outline);
  rows.search("a");
  diffValues(*outline, Outline(other));
  for (NodeId node = 0; node < std::min(outline->structure().nodeCount(), 50); ++node) {
    std::ignore = outline->path(node);
    if (const auto elements = elementsAt(*outline, node)) statisticsOf(*elements);
  }
}

}  // namespace

void parse(std::string_view bytes) {
  if (bytes.empty()) return;
  constexpr std::array names{"any", "any.jsonl", "any.safetensors", "any.npy", "any.npz"};
  const std::string file = bytes[0] == '{' ? captureOf(bytes) : std::string(bytes.substr(1));
  const capture::Contents contents =
      capture::openFile(std::make_shared<MemorySource>(file),
                        names.at(static_cast<uint8_t>(bytes[0]) % names.size()));
  reportOn(contents);
  if (contents.activity) view(*contents.activity);
  for (const capture::Value& value : contents.values) view(value, contents.values.front());
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

// Most changes end in the JSON parser. Another digit gets as far as the checks of indices.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  std::minstd_rand random(seed);
  const std::span rest = std::span(data, size).subspan(random() % (size + 1));
  const auto digit = std::ranges::find_if(rest, [](uint8_t byte) { return std::isdigit(byte); });
  if (digit == rest.end() || random() % 3 != 0) return LLVMFuzzerMutate(data, size, room);
  *digit = static_cast<uint8_t>('0' + (random() % 10));
  return size;
}
// NOLINTEND(readability-identifier-naming)
