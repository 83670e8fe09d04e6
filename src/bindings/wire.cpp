#include "bindings/wire.h"

#include <emscripten/emscripten.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "nest/serialize.h"
#include "nest/unicode.h"

namespace treejit::bindings {
namespace {

constinit std::vector<double> requestWords;
constinit std::vector<double> replyWords;

// An axis of a spec that is no size.
constexpr double anySize = -1;
constexpr double namedSize = -2;

}  // namespace

// Room for a request of this many numbers.
extern "C" EMSCRIPTEN_KEEPALIVE double* requestBuffer(uint32_t count) {
  constexpr size_t mostKept = size_t{1} << 16U;
  if (requestWords.capacity() > mostKept) requestWords = std::vector<double>();
  requestWords.resize(count);
  return requestWords.data();
}

bool Request::hasMore() const { return next_ < requestWords.size(); }

double Request::number() {
  ensure(hasMore(), "a request is complete");
  return requestWords[next_++];
}

Dim Request::size() {
  const double word = number();
  const auto whole = static_cast<int64_t>(word);
  if (word == std::floor(word)) return whole;
  ensure(sizes_ != nullptr && whole < std::ssize(*sizes_), "a symbolic size is of the open trace");
  return (*sizes_)[static_cast<size_t>(whole)];
}

std::string Request::text() {
  std::string out;
  for (int32_t left = integer(); left > 0; --left) appendCodePoint(out, integer());
  return out;
}

TensorType Request::type() {
  TensorType type{.dtype = static_cast<DType>(integer())};
  for (int32_t left = integer(); left > 0; --left) type.shape.push_back(size());
  return type;
}

Spec Request::spec() {
  Spec spec{.dtype = static_cast<DType>(integer())};
  const int32_t rank = integer();
  if (rank < 0) return spec;
  spec.shape.emplace(rank);
  for (AxisSpec& axis : *spec.shape) {
    const double word = number();
    if (word == namedSize) {
      axis.name = text();
    } else if (word != anySize) {
      --next_;
      axis.size = size();
    }
  }
  return spec;
}

Signature Request::signature() {
  Signature signature{.defaultFloat = static_cast<DType>(integer())};
  std::string bytes(static_cast<size_t>(integer()), '\0');
  for (char& byte : bytes) byte = static_cast<char>(integer());
  signature.structure = decodeStructure(bytes);
  signature.leaves.resize(static_cast<size_t>(signature.structure.leafCount()));
  for (Leaf& leaf : signature.leaves) {
    leaf.kind = static_cast<Leaf::Kind>(integer());
    leaf.text = text();
    if (leaf.isInput()) leaf.spec = spec();
    if (leaf.kind == Leaf::Kind::Size) leaf.spec = Spec::of({DType::Int32, {size()}});
  }
  return signature;
}

Reply::Reply(SizeTable* sizes) : sizes_(sizes) { replyWords.clear(); }

Reply& Reply::append(double number) {
  replyWords.push_back(number);
  return *this;
}

Reply& Reply::size(const Dim& dim) {
  if (dim.isConstant()) return add(dim.constant());
  // Most ops give the sizes of a recent one again.
  constexpr size_t mostSearched = 8;
  size_t handle = sizes_->size();
  for (size_t age = 1; age <= std::min(mostSearched, sizes_->size()); ++age) {
    if ((*sizes_)[sizes_->size() - age] == dim) handle = sizes_->size() - age;
  }
  if (handle == sizes_->size()) sizes_->push_back(dim);
  return add(static_cast<double>(handle) + 0.5);
}

Reply& Reply::text(std::string_view text) {
  const size_t start = replyWords.size();
  add(0);
  while (!text.empty()) add(takeCodePoint(text));
  replyWords[start] = static_cast<double>(replyWords.size() - start - 1);
  return *this;
}

Reply& Reply::type(const TensorType& type) {
  add(type.dtype).add(type.rank());
  for (const Dim& dim : type.shape) size(dim);
  return *this;
}

Reply& Reply::spec(const Spec& spec) {
  add(spec.dtype);
  if (!spec.shape) return add(-1);
  add(spec.shape->size());
  for (const AxisSpec& axis : *spec.shape) {
    if (axis.size) {
      size(*axis.size);
    } else if (axis.name.empty()) {
      add(anySize);
    } else {
      add(namedSize).text(axis.name);
    }
  }
  return *this;
}

uintptr_t Reply::address() const { return reinterpret_cast<uintptr_t>(replyWords.data()); }

}  // namespace treejit::bindings
