#include "native/jit.h"

#include <cstdio>
#include <map>
#include <vector>

#include "backend/cpu/interpreter.h"
#include "base/error.h"
#include "function/registry.h"
#include "function/tracing.h"
#include "native/traced.h"
#include "nest/path.h"

namespace treejit::native {
namespace {

// What the host keeps of a cached trace.
struct Record {
  std::vector<std::shared_ptr<Tensor>> captures;
  // They get the graph's last outputs.
  std::vector<std::shared_ptr<Tensor>> writes;
  std::optional<Runner> runner;
};

void requireList(const Tree& arguments) {
  if (arguments.structure().kind(0) == NodeKind::Array) return;
  fail(ErrorKind::Structure, "arguments come as one Tree::list, but got ",
       describeNode(arguments.structure(), 0), ".");
}

template <class Kind>
void refuseLeaves(const Tree& tree, std::string_view root, std::string_view why) {
  for (int32_t leaf = 0; leaf < std::ssize(tree.leaves()); ++leaf) {
    if (!std::holds_alternative<Kind>(tree.leaves()[leaf])) continue;
    failAt(ErrorKind::Value, leafPath(tree.structure(), leaf, root), why);
  }
}

constexpr std::string_view endedTrace = "this value belongs to a trace that has ended.";
constexpr std::string_view gotSpec = "got a spec, where a tensor is needed.";

Tree tracedLeaves(const Tree& tree) {
  return map([](const Tree& leaf) { return OpenTrace::current()->own(leaf.value()); }, tree);
}

// The results of a trace, with `next()` for each tensor.
Tree resultsOf(const Code& code, const std::function<TreeLeaf()>& next) {
  std::vector<TreeLeaf> leaves;
  leaves.reserve(code.results.leaves.size());
  for (const Leaf& leaf : code.results.leaves) {
    leaves.push_back(leaf.isInput() ? next() : Static{leaf.text});
  }
  return {code.results.structure, std::move(leaves)};
}

}  // namespace

class Jitted::Cache {
 public:
  Cache(Body given, JitOptions settings, std::string site)
      : body(std::move(given)), options(std::move(settings)), site_(std::move(site)) {}
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  ~Cache() {
    const auto lock = detail::lockCaches();
    Registry::global().forget(id_);
  }

  // The registry forgets functions that go unused.
  Function& function() {
    if (Function* known = Registry::global().find(id_)) return *known;
    records_.clear();
    FunctionOptions chosen{.name = options.name,
                           .site = site_,
                           .dynamic = options.dynamic,
                           .backend = cpu::interpret,
                           .compiles = false,
                           .maxTraces = options.maxTraces};
    if (options.signature) chosen.declared = options.signature->signature();
    Function& created = Registry::global().create(std::move(chosen));
    id_ = created.id();
    return created;
  }

  Trace& traceFor(const Tree& arguments, bool servesCall) {
    refuseLeaves<Value>(arguments, "args", endedTrace);
    Signature call = arguments.signature();
    call.defaultFloat = options.defaultFloat;
    Function& cached = function();
    if (Trace* known = cached.find(call)) return *known;
    Tracing tracing(cached, std::move(call), {});
    Record record;
    Signature results = recordBody(tracing.graph(), arguments, record);
    Trace& trace = tracing.finish(std::move(results), {}, servesCall);
    records_.emplace(trace.number, std::move(record));
    dropEvicted();
    std::fputs(std::exchange(Registry::global().warnings, {}).c_str(), stderr);
    return trace;
  }

  void dropEvicted() {
    const Function& cached = function();
    std::erase_if(records_,
                  [&](const auto& entry) { return cached.traceNumbered(entry.first) == nullptr; });
  }

  Tree run(Trace& trace, const Tree& arguments) {
    Record& record = records_.at(trace.number);
    std::vector<Tensor> buffers;
    Sizes sizes;
    for (const TreeLeaf& leaf : arguments.leaves()) {
      const auto* tensor = std::get_if<Tensor>(&leaf);
      if (tensor == nullptr) continue;
      buffers.push_back(*tensor);
      sizes.insert(sizes.end(), tensor->shape().begin(), tensor->shape().end());
    }
    for (const auto& cell : record.captures) buffers.push_back(*cell);
    const Sizes symbols = trace.solve(sizes).value_or(Sizes());
    execute(trace, record, symbols, buffers);

    const Code& code = *trace.code;
    size_t output = 0;
    const auto next = [&] {
      const TensorType& type = code.graph[code.graph.outputs[output]].type;
      Sizes shape;
      for (const Dim& size : type.shape) shape.push_back(size.evaluate(symbols));
      return buffers[code.plan->results[output++]].viewedAs(type.dtype, std::move(shape));
    };
    Tree results = resultsOf(code, next);
    for (const auto& cell : record.writes) *cell = next();
    return results;
  }

  const Body body;
  const JitOptions options;
  std::optional<DeviceChoice> latestChoice;

 private:
  Signature recordBody(Graph& graph, const Tree& arguments, Record& record) const {
    const OpenTrace open(graph);
    size_t input = 0;
    const Tree given =
        body(map([&](const Tree&) { return Value{&graph, graph.inputs()[input++]}; }, arguments));
    refuseLeaves<Spec>(given, "result", gotSpec);
    const Tree results = tracedLeaves(given);
    for (const TreeLeaf& leaf : results.leaves()) {
      if (const auto* value = std::get_if<Value>(&leaf)) graph.outputs.push_back(value->id);
    }
    for (const OpenTrace::Capture& capture : open.captures()) {
      record.captures.push_back(capture.cell);
      if (!capture.isWritten) continue;
      record.writes.push_back(capture.cell);
      graph.outputs.push_back(capture.value.id);
    }
    return results.signature();
  }

  // Adds the plan's outputs to `buffers`, which holds its inputs.
  void execute(Trace& trace, Record& record, const Sizes& symbols, std::vector<Tensor>& buffers) {
    const Plan& plan = *trace.code->plan;
    if (!record.runner) record.runner.emplace(plan, options.device);
    for (const PlanBuffer& output :
         std::span(plan.buffers).subspan(plan.inputCount, plan.outputCount)) {
      buffers.emplace_back(output.dtype, Sizes{output.count.evaluate(symbols)},
                           [](std::span<std::byte>) {});
    }
    std::vector<std::byte*> addresses;
    addresses.reserve(buffers.size());
    for (const Tensor& tensor : buffers) {
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): only the new ones are written.
      addresses.push_back(reinterpret_cast<std::byte*>(const_cast<char*>(tensor.bytes().data())));
    }
    Function& cached = function();
    cached.noteCall(trace);
    const double start = milliseconds();
    record.runner->run(cached, trace, symbols, addresses.data());
    detail::callLog().noteRun(Registry::global(),
                              {id_, trace.number, start, milliseconds() - start});
    latestChoice = record.runner->choice();
  }

  std::string site_;
  int64_t id_ = 0;
  // By the trace's number.
  std::map<int, Record> records_;
};

Jitted::Jitted(Body body, JitOptions options, std::source_location site) {
  if (options.maxTraces < 1) fail(ErrorKind::Value, "options.maxTraces must be 1 or more.");
  if (options.signature) requireList(*options.signature);
  cache_ = std::make_shared<Cache>(std::move(body), std::move(options),
                                   site.line() == 0 ? "" : cat(site.file_name(), ":", site.line()));
}

Tree Jitted::call(const Tree& arguments) const {
  requireList(arguments);
  refuseLeaves<Spec>(arguments, "args", gotSpec);
  if (OpenTrace::current() != nullptr) {
    const Tree values = tracedLeaves(arguments);
    if (cache_->options.signature) assertCompatible(*cache_->options.signature, values);
    return cache_->body(values);
  }
  const auto lock = detail::lockCaches();
  return cache_->run(cache_->traceFor(arguments, true), arguments);
}

Concrete Jitted::concrete(const Tree& arguments) const {
  requireList(arguments);
  const auto lock = detail::lockCaches();
  const Trace& trace = cache_->traceFor(arguments, false);
  const Graph& graph = trace.code->graph;
  size_t output = 0;
  const auto next = [&] {
    const TensorType& type = graph[graph.outputs[output++]].type;
    Spec described = Spec::of({type.dtype, graph.symbols().resolve(type.shape)});
    for (AxisSpec& axis : *described.shape) {
      if (!axis.size->isConstant()) axis = {.name = axis.size->text(trace.symbolNames)};
    }
    return described;
  };
  return {Tree(trace.accepted()), resultsOf(*trace.code, next), *trace.code->plan, print(graph)};
}

std::optional<DeviceChoice> Jitted::device() const {
  const auto lock = detail::lockCaches();
  return cache_->latestChoice;
}

Stats Jitted::stats() const {
  const auto lock = detail::lockCaches();
  return cache_->function().stats;
}

std::string Jitted::explain() const {
  const auto lock = detail::lockCaches();
  const std::optional<DeviceChoice> choice = device();
  return treejit::explain(cache_->function()) + (choice ? "\n  ran on " + choice->text() : "");
}

void Jitted::clear() const {
  const auto lock = detail::lockCaches();
  cache_->function().clear();
  cache_->dropEvicted();
}

// Neither is ever destroyed, as functions in static storage may outlive any other.
std::unique_lock<std::recursive_mutex> detail::lockCaches() {
  static auto& mutex = *new std::recursive_mutex;
  return std::unique_lock(mutex);
}

CallLog& detail::callLog() {
  static auto& instance = *new CallLog(Tensor::liveBytes);
  return instance;
}

void detail::requireArity(const Tree& arguments, size_t count) {
  if (std::cmp_equal(arguments.size(), count)) return;
  failAt(ErrorKind::Structure, "args", "the function takes ",
         counted(static_cast<int64_t>(count), "argument"), ", but got ", arguments.size(), ".");
}

}  // namespace treejit::native
