// The small languages. An input's first byte chooses one, and each of its lines is an argument:
// einsum's text, the index strings of `get`, or the command line of treejit-run.
#include <algorithm>
#include <string>
#include <vector>

#include "cli/options.h"
#include "compile/compile.h"
#include "fuzz.h"
#include "ops/table.h"

namespace {

using namespace treejit;

// A letter of `field` gives an axis, whose size depends on the letter, and "..." gives three.
Argument operandFor(Graph& graph, std::string_view field) {
  TensorType type{.dtype = DType::Float32};
  for (const char letter : field.substr(0, maxRank)) {
    if (letter != ' ') type.shape.emplace_back(letter % 4);
  }
  return {.kind = Argument::Kind::Tensor, .tensor = graph.addInput(type)};
}

void compile(std::string_view op, Graph& graph, const std::vector<Argument>& arguments) {
  graph.outputs = {applyOp(*findOp(op), graph, arguments).front().id};
  lower(optimize(graph));
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

}  // namespace

void parse(std::string_view bytes) {
  if (bytes.empty()) return;
  std::vector<std::string> lines = split(bytes.substr(1), '\n');
  Graph graph;
  if (bytes[0] == 'e') {
    // A second line gives the operands other shapes than the text describes.
    std::vector<Argument> arguments{{.kind = Argument::Kind::Text, .text = lines.front()}};
    for (const std::string& field : split(lines.back().substr(0, lines.back().find("->")), ',')) {
      arguments.push_back(operandFor(graph, field));
    }
    compile("einsum", graph, arguments);
  } else if (bytes[0] == 'g') {
    std::vector<Argument> arguments{operandFor(graph, lines.front())};
    for (const std::string& line : std::span(lines).subspan(1)) {
      arguments.push_back({.kind = Argument::Kind::Text, .text = line});
    }
    compile("get", graph, arguments);
  } else {
    std::vector<char*> words(lines.size());
    std::ranges::transform(lines, words.begin(), [](std::string& line) { return line.data(); });
    cli::parseOptions(words);
  }
}
