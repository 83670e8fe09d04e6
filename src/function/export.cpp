#include "function/export.h"

#include "base/text.h"
#include "graph/primitive.h"
#include "nest/path.h"

namespace treejit {
namespace {

// A model may jit a function for each of a few layers; beyond this it looks like a mistake.
constexpr int64_t notableCreations = 10;

void writeTrace(JsonWriter& json, const Trace& trace) {
  json.raw("", "{").integer("number", trace.number).raw("isCached", trace.code ? "true" : "false");
  json.text("remedy", trace.reason.remedy).integer("nearest", trace.reason.nearest);
  json.text("site", trace.callSite).integer("hits", trace.hits);
  json.integer("bytes", static_cast<int64_t>(trace.bytes)).time("start", trace.startMs);
  json.time("traceTime", trace.traceMs).time("compileTime", trace.compileMs);
  json.integer("timedRuns", trace.timedRuns).time("runTime", trace.runMs).raw("reasons", "[");
  for (const std::string& line : trace.reason.lines) json.text("", line);
  json.close("]").raw("guards", "[");
  for (const Guard& guard : trace.guards) {
    json.text("", cat(guard.text(trace.symbolNames), "  (", guard.cause, ")"));
  }
  json.close("]").raw("signature", "[");
  const Signature accepted = trace.accepted();
  for (int32_t leaf = 0; leaf < std::ssize(accepted.leaves); ++leaf) {
    json.raw("", "{").text("path", leafPath(accepted.structure, leaf, "args"));
    json.text("text", accepted.leaves[leaf].describe()).close("}");
  }
  json.close("]").close("}");
}

void writeFunction(JsonWriter& json, const Function& function) {
  const FunctionOptions& options = function.options();
  const int64_t creations =
      options.site.empty() ? 0 : function.registry().creationsAt(options.site);
  json.raw("", "{")
      .integer("id", function.id())
      .text("name", options.name)
      .text("site", options.site);
  json.integer("timesJitted", creations >= notableCreations ? creations : 0);
  json.integer("calls", function.stats.calls).integer("hits", function.stats.hits);
  json.integer("traceCount", function.stats.traces).integer("evictions", function.stats.evictions);
  json.raw("traces", "[");
  for (const auto& trace : function.history()) writeTrace(json, *trace);
  json.close("]").close("}");
}

// The nodes of a region belong to the step of the call that runs it, which is `outerStep`.
void writeNodes(JsonWriter& json, const Trace& trace, const Graph& graph, int outerStep) {
  const bool isRegion = &graph != &trace.code->graph;
  const Signature& signature = trace.signature;
  const std::vector<uint8_t> live = liveNodes(graph);
  std::vector<NodeId> positions(live.size());
  NodeId count = 0;
  int32_t leaf = 0;
  json.raw("nodes", "[");
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    std::string detail;
    if (node.primitive == &inputPrimitive && isRegion) {
      detail = cat(leaf++);
    } else if (node.primitive == &inputPrimitive) {
      while (leaf < std::ssize(signature.leaves) && !signature.leaves[leaf].isInput()) ++leaf;
      detail = leaf < std::ssize(signature.leaves) ? leafPath(signature.structure, leaf++, "args")
                                                   : "captured";
    } else if (live[id] == 0) {
      continue;
    } else {
      detail = attributeText(node, trace.symbolNames).erase(0, 1);
    }
    positions[id] = count++;
    const int step = isRegion ? outerStep : trace.code->plan->stepOfNode[id];
    json.raw("", "{").text("op", node.primitive->name).text("detail", detail);
    json.text("type", isCall(node.primitive->kind) ? "" : typeText(node.type, trace.symbolNames));
    json.integer("step", isRegion && node.operands.empty() ? -1 : step).raw("operands", "[");
    for (const NodeId operand : node.operands) json.integer("", positions[operand]);
    if (!node.attributes.regions.empty()) json.close("]").raw("regions", "[");
    for (const auto& region : node.attributes.regions) {
      writeNodes(json.raw("", "{"), trace, *region, step);
      json.close("}");
    }
    json.close("]").close("}");
  }
  json.close("]").raw("outputs", "[");
  for (const NodeId output : graph.outputs) json.integer("", positions[output]);
  json.close("]");
}

void writePrograms(JsonWriter& json, const Function& function, const ExportOptions& options) {
  for (const auto& trace : function.history()) {
    if (!trace->code || trace->startMs < options.programsSinceMs) continue;
    json.raw("", "{").integer("function", function.id()).integer("trace", trace->number);
    writeNodes(json, *trace, trace->code->graph, -1);
    options.writePlan(json, function, *trace);
    json.close("}");
  }
}

void writeCallLog(JsonWriter& json, const CallLog& callLog, int64_t firstFunction) {
  json.raw("calls", "[");
  for (const CallLog::Call& call : callLog.calls()) {
    if (call.function < firstFunction) continue;
    json.raw("", "{").integer("function", call.function).integer("trace", call.trace);
    json.time("start", call.startMs).time("duration", call.durationMs).close("}");
  }
  json.close("]").raw("heap", "[");
  for (const CallLog::HeapSample& sample : callLog.heap()) {
    json.raw("", "{")
        .time("time", sample.timeMs)
        .integer("bytes", static_cast<int64_t>(sample.bytes))
        .close("}");
  }
  json.close("]");
}

}  // namespace

std::string exportActivity(const Registry& registry, const ExportOptions& options) {
  const auto isShown = [&](const Function& function) {
    return function.id() >= options.firstFunction && !function.options().isInternal;
  };
  JsonWriter json;
  json.raw("", "{").raw("functions", "[");
  for (const auto& entry : registry.functions()) {
    if (isShown(*entry.second)) writeFunction(json, *entry.second);
  }
  json.close("]").raw("programs", "[");
  for (const auto& entry : registry.functions()) {
    if (isShown(*entry.second)) writePrograms(json, *entry.second, options);
  }
  json.close("]");
  const CallLog nothing(nullptr);
  writeCallLog(json, options.callLog != nullptr ? *options.callLog : nothing,
               options.firstFunction);
  return json.close("}").finish();
}

}  // namespace treejit
