#include "formats/capture.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "formats/json.h"
#include "formats/units.h"
#include "formats/writer.h"

namespace treejit::capture {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr std::string_view oneProgram = R"({"functions": [], "calls": [], "heap": [], "programs": [{
  "function": 1, "trace": 2, "steps": [0], "outputs": [1],
  "kernels": [{"kind": "Loop", "ir": "", "code": ""}],
  "nodes": [{"op": "input", "detail": "", "type": "", "operands": [], "step": -1},
            {"op": "neg", "detail": "", "type": "", "operands": [0], "step": 0}],
  "buffers": [{"type": "", "offset": 0, "bytes": 4, "firstStep": 0, "lastStep": 0}]}]})";

Activity readChanged(std::string_view from, std::string_view to) {
  std::string json(oneProgram);
  return readActivity(json.replace(json.find(from), from.size(), to));
}

Contents openCapture(const char* stamp, const std::map<std::string, std::string_view>& parts) {
  std::vector<NamedTensor> tensors;
  for (const auto& [name, bytes] : parts)
    tensors.push_back({name, DType::UInt8, {std::ssize(bytes)}, bytes});
  const std::string file =
      writeFile(FileFormat::Safetensors, tensors, {{"treejit.capture", stamp}});
  return openFile(std::make_shared<MemorySource>(file), "test");
}

}  // namespace

TEST_CASE("every index in a captured program is checked") {
  CHECK(readActivity(oneProgram).programs.at({1, 2})->nodes[1].operands == std::vector{0});
  CHECK_THROWS_WITH(
      readChanged(R"("operands": [0])", R"("operands": [1])"),
      ContainsSubstring("programs[0].nodes[1].operands[0] should be a number from 0 to 0"));
  CHECK_THROWS_WITH(readChanged(R"("step": 0)", R"("step": 1)"),
                    ContainsSubstring("nodes[1].step"));
  CHECK_THROWS_WITH(readChanged(R"("steps": [0])", R"("steps": [1])"),
                    ContainsSubstring("steps[0]"));
  CHECK_THROWS_WITH(readChanged(R"("outputs": [1])", R"("outputs": [0.5])"),
                    ContainsSubstring("an integer"));
  CHECK_THROWS_WITH(readChanged(R"("lastStep": 0)", R"("lastStep": NaN)"),
                    ContainsSubstring("lastStep"));
  CHECK_THROWS_WITH(readChanged(R"("heap")", R"("pile")"), ContainsSubstring(R"(the key "heap")"));
}

TEST_CASE("a capture of another version, or with a part missing, is refused by name") {
  CHECK(openCapture("1", {{"activity.json", oneProgram}, {"values.json", "[]"}}).activity);
  CHECK_THROWS_WITH(openCapture("2", {}), ContainsSubstring(R"(version "2")"));
  CHECK_THROWS_WITH(openCapture("1", {{"activity.json", oneProgram}}),
                    ContainsSubstring("values.json"));
}

TEST_CASE("half of a surrogate pair in JSON becomes U+FFFD, and nothing else changes") {
  CHECK(readJson(R"("\ud800\ud83c\udf32\\ud800\uDC00")").leaves[0].text == "\uFFFD🌲\\ud800\uFFFD");
}

TEST_CASE("quantities read well on both sides of each unit") {
  CHECK(groupedText(999) == "999");
  CHECK(groupedText(-1234567) == "-1,234,567");
  CHECK(bytesText(1023) == "1023 B");
  CHECK(bytesText(1536) == "1.5 KiB");
  CHECK(durationText(0.0125) == "12.5 µs");
  CHECK(durationText(999.9) == "1 s");
}

}  // namespace treejit::capture
