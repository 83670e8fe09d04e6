#include "function/tracing.h"

#include <algorithm>

#include "base/error.h"
#include "compile/compile.h"
#include "function/graph_bytes.h"
#include "function/reason.h"
#include "nest/path.h"

namespace treejit {
namespace {

size_t footprintOf(const Trace& trace) {
  // Measured roughly, with what a back end keeps for a kernel.
  constexpr size_t perNode = 200;
  constexpr size_t perStep = 150;
  constexpr size_t perKernel = 2000;
  constexpr size_t perInstruction = 100;
  const Code& code = *trace.code;
  size_t bytes = trace.signature.footprint() + code.results.footprint() +
                 (perNode * static_cast<size_t>(code.graph.size() + code.traced.size())) +
                 (perStep * code.plan->steps.size());
  for (const kernel::Kernel& kernel : code.plan->kernels) {
    bytes += perKernel + (perInstruction * kernel.body.size());
  }
  return bytes;
}

}  // namespace

Tracing::Tracing(Function& function, Signature call, std::string callSite)
    : function_(&function), trace_(std::make_unique<Trace>()) {
  trace_->startMs = milliseconds();
  trace_->signature = std::move(call);
  trace_->callSite = std::move(callSite);
  graph_.defaultFloat = signature().defaultFloat;
  for (int32_t leaf = 0; leaf < std::ssize(signature().leaves); ++leaf) {
    const Leaf& given = signature().leaves[leaf];
    if (!given.isInput() || given.spec.shape) continue;
    failAt(ErrorKind::Shape, leafPath(signature().structure, leaf, "args"),
           "a trace needs to know the rank, but the spec is ", given.spec.text(),
           ". Give a shape with null for each open size, or pass an example tensor.");
  }
  addInputs(function.options().declared ? declaredAxes() : chooseAxes());
  ++function.openTracings;
}

std::vector<AxisSpec> Tracing::declaredAxes() const {
  const FunctionOptions& options = function_->options();
  const Signature& call = trace_->signature;
  const std::vector<int32_t> partners =
      requireFit(*options.declared, call, SpecChecker(SpecChecker::Demand::Subtype), "args",
                 cat(options.name, " takes only arguments that fit its signature."));
  std::vector<AxisSpec> chosen;
  for (const AxisPlace place : call.axes()) {
    const Leaf& declared = options.declared->leaves[partners[place.leaf]];
    const bool isGiven = declared.isInput() && declared.spec.shape;
    chosen.push_back(isGiven ? (*declared.spec.shape)[place.axis] : AxisSpec{});
  }
  return chosen;
}

std::vector<AxisSpec> Tracing::chooseAxes() const {
  const Signature& call = trace_->signature;
  const Dynamic dynamic = function_->options().dynamic;
  // The latest trace of this form has all the symbols of those before it. Specs say for themselves
  // what is open.
  const Trace* latest = nullptr;
  std::vector<uint8_t> exact;
  if (const auto sizes = call.sizes(); sizes && dynamic != Dynamic::Never) {
    exact = function_->exactAxes(call, *sizes);
    for (const auto& trace : function_->history()) {
      if (trace->signature.sameForm(call)) latest = trace.get();
    }
  }
  std::vector<AxisSpec> chosen;
  for (const AxisPlace place : call.axes()) {
    const AxisSpec& given = call.at(place);
    const bool isBatch = dynamic == Dynamic::Batch && place.axis == 0 &&
                         call.leaves[place.leaf].kind != Leaf::Kind::Variable;
    const bool varies = latest != nullptr && exact[chosen.size()] == 0 &&
                        given.size != latest->pattern[chosen.size()];
    chosen.push_back(given.size && (isBatch || varies) ? AxisSpec{} : given);
  }
  return chosen;
}

void Tracing::addInputs(const std::vector<AxisSpec>& chosen) {
  Symbols& symbols = graph_.symbols();
  std::vector<std::pair<std::string, Dim>> named;
  const auto sizeFor = [&](const AxisSpec& wanted, const AxisSpec& given) {
    if (wanted.size) return *wanted.size;
    const auto known = std::ranges::find(named, wanted.name, &std::pair<std::string, Dim>::first);
    if (known != named.end()) return known->second;
    const auto example = given.size ? std::optional(given.size->constant()) : std::nullopt;
    if (wanted.name.empty()) return symbols.add(cat("n", symbols.names().size()), example);
    return named.emplace_back(wanted.name, symbols.add(wanted.name, example)).second;
  };
  std::vector<Dim>& pattern = trace_->pattern;
  for (const Leaf& leaf : signature().leaves) {
    if (leaf.kind == Leaf::Kind::Static) continue;
    TensorType type{.dtype = leaf.spec.dtype};
    for (const AxisSpec& given : *leaf.spec.shape) {
      pattern.push_back(sizeFor(chosen[pattern.size()], given));
      type.shape.push_back(pattern.back());
    }
    if (leaf.isInput()) graph_.addInput(std::move(type));
  }
}

Trace& Tracing::finish(Signature results, std::vector<Dim> resultSizes, bool servesCall) {
  const double traced = milliseconds();
  if (function_->options().isKeyedByGraph) {
    ByteEncoder key;
    key.graph(graph_);
    for (const Dim& size : resultSizes) key.size(size);
    signature() = {.leaves = {{.text = std::move(key.bytes)}}};
    if (Trace* known = function_->find(signature())) return *known;
  }
  Trace& trace = *trace_;
  trace.code = std::make_unique<Code>(
      Code{optimize(graph_), std::move(results), std::move(resultSizes), {}, {}, Graph(nullptr)});
  trace.code->plan = std::make_shared<const Plan>(lower(trace.code->graph));
  trace.symbolNames = graph_.symbols().names();
  trace.guards = graph_.symbols().guards();
  const bool reports = !function_->options().isInternal;
  if (reports) trace.code->traced = std::move(graph_);
  trace.bytes = footprintOf(trace);
  trace.traceMs = traced - trace.startMs;
  trace.compileMs = milliseconds() - traced;

  if (reports) trace.reason = reasonForTrace(*function_, trace);
  function_->insert(std::move(trace_), servesCall);
  if (reports) warnIfRetracing(*function_);
  return trace;
}

}  // namespace treejit
