#include "native/traced.h"

#include "base/error.h"
#include "nest/path.h"
#include "ops/markers.h"
#include "transform/derivatives.h"

namespace treejit::native {
namespace {

constinit thread_local OpenTrace* innermost = nullptr;

OpenTrace& requireTrace() {
  if (innermost != nullptr) return *innermost;
  fail(ErrorKind::Trace,
       "traced values exist only inside a jitted function. Outside one, read "
       "a Tree with tensor() and a Variable with current().");
}

void refuseInTrace() {
  if (innermost == nullptr) return;
  fail(ErrorKind::Trace,
       "later calls would not repeat this use of a Variable. Inside a jitted "
       "function, use value() and assign().");
}

[[noreturn]] void refuseType(const Tensor& held, const TensorType& given) {
  fail(held.dtype() == given.dtype ? ErrorKind::Shape : ErrorKind::DType, "the Variable holds ",
       typeText(held.type()), ", but got ", typeText(given), ". Convert the value first.");
}

}  // namespace

OpenTrace::OpenTrace(Graph& graph) : graph_(&graph), outer_(std::exchange(innermost, this)) {}

OpenTrace::~OpenTrace() { innermost = outer_; }

OpenTrace* OpenTrace::current() { return innermost; }

OpenTrace::Capture& OpenTrace::capture(const std::shared_ptr<Tensor>& cell) {
  const auto [known, isNew] = positions_.try_emplace(cell.get(), captures_.size());
  if (isNew) captures_.push_back({cell, graph_->addInput(cell->type())});
  return captures_[known->second];
}

Value OpenTrace::own(const Value& value) const {
  if (value.graph == graph_) return ops::settle(value);
  fail(ErrorKind::Trace,
       "this value is not of the open trace. Return a value instead of storing it.");
}

Value traced(const Tensor& tensor) {
  return requireTrace().capture(std::make_shared<Tensor>(tensor)).value;
}

Tensor Variable::current() const {
  refuseInTrace();
  return *cell_;
}

void Variable::set(const Tensor& next) const {
  refuseInTrace();
  if (next.type() != cell_->type()) refuseType(*cell_, next.type());
  *cell_ = next;
}

Value Variable::value() const { return requireTrace().capture(cell_).value; }

void Variable::assign(const Value& next) const {
  OpenTrace& open = requireTrace();
  const Value value = open.own(next);
  if (value.dtype() != cell_->dtype() ||
      !value.symbols().equal(value.shape(), cell_->type().shape)) {
    refuseType(*cell_, value.type());
  }
  open.capture(cell_) = {cell_, value, true};
}

std::pair<Value, Tree> valueAndGrad(const std::function<Value(const Tree&)>& loss,
                                    const Tree& parameters) {
  std::vector<Value> watched;
  for (const TreeLeaf& leaf : parameters.leaves()) {
    if (std::holds_alternative<Static>(leaf) || !isInexact(Tree(leaf).spec().dtype)) {
      failAt(ErrorKind::DType,
             leafPath(parameters.structure(), static_cast<int32_t>(watched.size()), "parameters"),
             "only float and complex tensors have gradients. Pass this one apart.");
    }
    watched.push_back(ops::watch(Tree(leaf).value()));
  }
  const Value value = loss({parameters.structure(), {watched.begin(), watched.end()}});
  const std::vector<Value> slopes = gradient(value, watched);
  return {value, Tree(parameters.structure(), {slopes.begin(), slopes.end()})};
}

}  // namespace treejit::native
