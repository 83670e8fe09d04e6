#include "formats/activity.h"

#include <algorithm>
#include <limits>

#include "formats/json.h"
#include "formats/json_cursor.h"

namespace treejit::capture {
namespace {

// Small enough that sums of them cannot overflow.
constexpr int64_t maxCount = int64_t{1} << 53;
constexpr int64_t maxBytes = int64_t{1} << 38;
constexpr double maxTime = 1e13;

int64_t count(const JsonCursor& json) { return json.integer(0, maxCount); }
int64_t byteCount(const JsonCursor& json) { return json.integer(0, maxBytes); }
double time(const JsonCursor& json) { return json.number(0, maxTime); }

int identifier(const JsonCursor& json) {
  return static_cast<int>(json.integer(0, std::numeric_limits<int>::max()));
}

int index(const JsonCursor& json, size_t size, int lowest = 0) {
  return static_cast<int>(json.integer(lowest, static_cast<int64_t>(size) - 1));
}

std::vector<int> indices(const JsonCursor& json, size_t size) {
  std::vector<int> all;
  for (const JsonCursor& item : json.items()) all.push_back(index(item, size));
  return all;
}

std::vector<std::string> texts(const JsonCursor& json) {
  std::vector<std::string> all;
  for (const JsonCursor& item : json.items()) all.push_back(item.text());
  return all;
}

TraceKey readKey(const JsonCursor& json) {
  return {count(json["function"]), identifier(json["trace"])};
}

// JSON's limit on nesting bounds the recursion.
void readGraph(const JsonCursor& json, size_t stepCount, Program& graph) {
  for (const JsonCursor& node : json["nodes"].items()) {
    graph.nodes.push_back({node["op"].text(), node["detail"].text(), node["type"].text(),
                           indices(node["operands"], graph.nodes.size()),
                           index(node["step"], stepCount, -1)});
    const std::optional<JsonCursor> regions = node.find("regions");
    if (!regions) continue;
    for (const JsonCursor& each : regions->items()) {
      const auto region = std::make_shared<Program>();
      readGraph(each, stepCount, *region);
      graph.nodes.back().regions.push_back(region);
    }
  }
  graph.outputs = indices(json["outputs"], graph.nodes.size());
}

Program readProgram(const JsonCursor& json) {
  Program program;
  for (const JsonCursor& kernel : json["kernels"].items()) {
    program.kernels.push_back({kernel["kind"].text(), kernel["ir"].text(), kernel["code"].text()});
  }
  program.steps = indices(json["steps"], program.kernels.size());
  const size_t stepCount = program.steps.size();
  readGraph(json, stepCount, program);
  for (const JsonCursor& buffer : json["buffers"].items()) {
    program.buffers.push_back({buffer["type"].text(), byteCount(buffer["offset"]),
                               byteCount(buffer["bytes"]), index(buffer["firstStep"], stepCount),
                               index(buffer["lastStep"], stepCount)});
  }
  return program;
}

Trace readTrace(const JsonCursor& json) {
  Trace trace{.number = identifier(json["number"]),
              .isCached = json["isCached"].flag(),
              .reasons = texts(json["reasons"]),
              .remedy = json["remedy"].text(),
              .nearest = identifier(json["nearest"]),
              .site = json["site"].text(),
              .guards = texts(json["guards"]),
              .hits = count(json["hits"]),
              .bytes = byteCount(json["bytes"]),
              .start = time(json["start"]),
              .traceTime = time(json["traceTime"]),
              .compileTime = time(json["compileTime"]),
              .timedRuns = count(json["timedRuns"]),
              .runTime = time(json["runTime"])};
  for (const JsonCursor& row : json["signature"].items()) {
    trace.signature.push_back({row["path"].text(), row["text"].text()});
  }
  return trace;
}

Function readFunction(const JsonCursor& json) {
  Function function{.id = count(json["id"]),
                    .name = json["name"].text(),
                    .site = json["site"].text(),
                    .timesJitted = count(json["timesJitted"]),
                    .calls = count(json["calls"]),
                    .hits = count(json["hits"]),
                    .traceCount = count(json["traceCount"]),
                    .evictions = count(json["evictions"])};
  for (const JsonCursor& trace : json["traces"].items())
    function.traces.push_back(readTrace(trace));
  return function;
}

}  // namespace

Activity readActivity(std::string_view json) {
  const Document document = readJson(json);
  const JsonCursor root(document);
  Activity activity;
  for (const JsonCursor& function : root["functions"].items()) {
    activity.functions.push_back(readFunction(function));
  }
  for (const JsonCursor& program : root["programs"].items()) {
    activity.programs[readKey(program)] = std::make_shared<const Program>(readProgram(program));
  }
  for (const JsonCursor& call : root["calls"].items()) {
    activity.calls.push_back({readKey(call), time(call["start"]), time(call["duration"])});
  }
  for (const JsonCursor& sample : root["heap"].items()) {
    activity.heap.push_back({time(sample["time"]), byteCount(sample["bytes"])});
  }
  return activity;
}

}  // namespace treejit::capture
