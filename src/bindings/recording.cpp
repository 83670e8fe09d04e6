#include "bindings/recording.h"

#include <emscripten/emscripten.h>

#include <utility>

#include "base/error.h"
#include "encoding/arithmetic.h"
#include "function/reason.h"
#include "function/registry.h"
#include "ops/table.h"
#include "ops/values.h"

namespace treejit::bindings {
namespace {

// The numbering is shared with JavaScript.
enum class SizeOperation : uint8_t { Add, Sub, Mul, FloorDivide };

constinit std::vector<std::unique_ptr<Recording>> recordings;

// A number that an eager op passes as a size, so that it can become symbolic.
constexpr int wholeNumberKind = -1;

// Ends an endless loop quickly, even one whose ops repeat earlier ones and so add no node.
constexpr int maxOpCalls = 250'000;

class ArgumentReader {
 public:
  // With `pins`, whole numbers come as numbers even where they are symbolic.
  ArgumentReader(Recording& recording, bool pins)
      : recording_(&recording), request_(&recording.sizes), pins_(pins) {}

  [[nodiscard]] bool sawSymbolicNumber() const { return sawSymbolicNumber_; }

  std::vector<Argument> list(bool hasKeys) {
    std::vector<Argument> items(static_cast<size_t>(request_.integer()));
    for (Argument& item : items) {
      if (hasKeys) item.key = request_.text();
      read(item);
    }
    return items;
  }

 private:
  void read(Argument& argument) {
    using Kind = Argument::Kind;
    const int kind = request_.integer();
    if (kind == wholeNumberKind) return readWholeNumber(argument);
    argument.kind = static_cast<Kind>(kind);
    switch (argument.kind) {
      case Kind::Missing: break;
      case Kind::Tensor: argument.tensor = recording_->value(request_); break;
      case Kind::Number:
      case Kind::Boolean: argument.number = request_.number(); break;
      case Kind::BigInt: {
        const int64_t high = request_.longInteger();
        argument.size = (high * (int64_t{1} << 32U)) + request_.longInteger();
        break;
      }
      case Kind::Text: argument.text = request_.text(); break;
      case Kind::Size: argument.size = request_.size(); break;
      case Kind::List:
      case Kind::Options: argument.items = list(argument.kind == Kind::Options); break;
    }
  }

  void readWholeNumber(Argument& argument) {
    const Dim size = request_.size();
    if (size.isConstant() || pins_) {
      argument.kind = Argument::Kind::Number;
      argument.number = static_cast<double>(recording_->graph().symbols().pin(size));
    } else {
      argument.kind = Argument::Kind::Size;
      argument.size = size;
      sawSymbolicNumber_ = true;
    }
  }

  Recording* recording_;
  Request request_;
  bool pins_;
  bool sawSymbolicNumber_ = false;
};

}  // namespace

Recording& innermostRecording() {
  ensure(!recordings.empty(), "a trace is open");
  return *recordings.back();
}

Value Recording::value(Request& request) const {
  const NodeId id = request.integer();
  ensure(id >= 0 && id < graph().size(), "a traced tensor is of the open trace");
  return {&graph(), id, static_cast<Weakness>(request.integer())};
}

std::vector<Value> Recording::values(Request& request) const {
  std::vector<Value> list(static_cast<size_t>(request.integer()));
  for (Value& each : list) each = value(request);
  return list;
}

uintptr_t Recording::reply(std::span<const Value> values) {
  Reply reply(&sizes);
  reply.add(values.size());
  for (const Value& given : values) {
    const Value value = ops::settle(given);
    reply.add(value.id).type({value.dtype(), graph().symbols().resolve(value.shape())});
  }
  return reply.address();
}

extern "C" {

// Takes the call site and the signature. Gives the size of each axis. Inputs are nodes 0, 1, ...
EMSCRIPTEN_KEEPALIVE uintptr_t beginTrace(double function) {
  Request request;
  std::string site = request.text();
  auto recording = std::make_unique<Recording>();
  recording->tracing =
      std::make_unique<Tracing>(*Registry::global().find(static_cast<int64_t>(function)),
                                request.signature(), std::move(site));
  Reply reply(&recording->sizes);
  for (const Dim& size : recording->tracing->pattern()) reply.size(size);
  recordings.push_back(std::move(recording));
  return reply.address();
}

// Takes the output nodes, the result sizes, the signature of the results unless the trace is eager
// and, if it has changed, the signature of the call. Gives the trace's number and form.
EMSCRIPTEN_KEEPALIVE uintptr_t finishTrace(bool servesCall) {
  Recording& recording = innermostRecording();
  Request request(&recording.sizes);
  for (int32_t left = request.integer(); left > 0; --left) {
    recording.graph().outputs.push_back(recording.value(request).id);
  }
  std::vector<Dim> sizes(static_cast<size_t>(request.integer()));
  for (Dim& size : sizes) size = request.size();
  Signature results = request.hasMore() ? request.signature() : Signature();
  if (request.hasMore()) recording.tracing->signature() = request.signature();
  const Trace& trace = recording.tracing->finish(std::move(results), std::move(sizes), servesCall);
  return Reply().add(trace.number).add(trace.form).address();
}

EMSCRIPTEN_KEEPALIVE void endTrace() { recordings.pop_back(); }

// Takes a type. Gives the node.
EMSCRIPTEN_KEEPALIVE NodeId addCapture() {
  return innermostRecording().graph().addInput(Request().type()).id;
}

EMSCRIPTEN_KEEPALIVE NodeId addConstant(double number, DType dtype) {
  return ops::constant(innermostRecording().graph(), number, dtype).id;
}

// Takes a name.
EMSCRIPTEN_KEEPALIVE const Op* opNamed() {
  const std::string name = Request().text();
  const Op* op = findOp(name);
  return op != nullptr ? op : encoding::findOp(name);
}

// Takes a list of arguments. Gives the results.
EMSCRIPTEN_KEEPALIVE uintptr_t recordOp(const Op* op) {
  Recording& recording = innermostRecording();
  checkGraphSize(++recording.opCalls, maxOpCalls, "calls of ops");
  ArgumentReader reader(recording, false);
  try {
    return recording.reply(applyOp(*op, recording.graph(), reader.list(false)));
  } catch (const Error&) {
    if (!reader.sawSymbolicNumber()) throw;
  }
  // The caller wrote plain numbers, which the op may need, and which an error must speak of.
  const std::vector<Argument> pinned = ArgumentReader(recording, true).list(false);
  return recording.reply(applyOp(*op, recording.graph(), pinned));
}

// Takes a size and the line that reads it.
EMSCRIPTEN_KEEPALIVE double pinSize() {
  Recording& recording = innermostRecording();
  Request request(&recording.sizes);
  const Dim size = request.size();
  const std::string site = request.text();
  Symbols& symbols = recording.graph().symbols();
  symbols.setCause(cat(sizeReadCause, site.empty() ? "" : " at ", site));
  return static_cast<double>(symbols.pin(size));
}

// Takes two sizes. Gives their sum, difference, product or floored quotient.
EMSCRIPTEN_KEEPALIVE uintptr_t combineSizes(SizeOperation operation) {
  Recording& recording = innermostRecording();
  Request request(&recording.sizes);
  const Dim left = request.size();
  const Dim right = request.size();
  const Dim result = operation == SizeOperation::Add   ? left + right
                     : operation == SizeOperation::Sub ? left - right
                     : operation == SizeOperation::Mul ? left * right
                                                       : floorDivide(left, right.constant());
  return Reply(&recording.sizes).size(result).address();
}

// Takes a size. Gives it as text, which assumes nothing.
EMSCRIPTEN_KEEPALIVE uintptr_t spellSize() {
  Recording& recording = innermostRecording();
  const Symbols& symbols = recording.graph().symbols();
  const Dim size = symbols.resolve(Request(&recording.sizes).size());
  return Reply().text(size.text(symbols.names())).address();
}

}  // extern "C"

}  // namespace treejit::bindings
