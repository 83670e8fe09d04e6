#include "native/tensor.h"

#include <algorithm>
#include <atomic>
#include <new>

#include "base/checked.h"
#include "base/error.h"

namespace treejit::native {
namespace {

// No vector straddles two cache lines.
constexpr std::align_val_t alignment{64};

constinit std::atomic<size_t> allocatedBytes = 0;

size_t byteCountFor(DType dtype, const Sizes& shape) {
  if (std::ssize(shape) > maxRank ||
      std::ranges::any_of(shape, [](auto size) { return size < 0; })) {
    fail(ErrorKind::Shape, "a shape is up to ", maxRank, " sizes that are not negative, but got ",
         shapeText(Shape(shape.begin(), shape.end())), ".");
  }
  int64_t count = 1;
  for (const int64_t size : shape) count = checkedMultiply(count, size);
  return static_cast<size_t>(checkedByteCount(dtype, count));
}

void requireByteCount(DType dtype, const Sizes& shape, size_t given) {
  if (byteCountFor(dtype, shape) == given) return;
  fail(ErrorKind::Shape, typeText({dtype, Shape(shape.begin(), shape.end())}), " has ",
       counted(static_cast<int64_t>(byteCountFor(dtype, shape)), "byte"), ", but got ", given,
       ". Give as many elements as the shape has.");
}

}  // namespace

Tensor::Tensor(DType dtype, Sizes shape, const std::function<void(std::span<std::byte>)>& write)
    : dtype_(dtype), shape_(std::move(shape)) {
  const size_t count = byteCountFor(dtype_, shape_);
  auto* memory = static_cast<std::byte*>(::operator new(count, alignment));
  allocatedBytes += count;
  storage_.reset(memory, [count](std::byte* freed) {
    allocatedBytes -= count;
    ::operator delete(freed, alignment);
  });
  bytes_ = {reinterpret_cast<const char*>(memory), count};
  write({memory, count});
}

Tensor::Tensor(DType dtype, Sizes shape, std::string_view bytes)
    : Tensor(dtype, std::move(shape), [&](std::span<std::byte> out) {
        if (out.size() == bytes.size()) bytes.copy(reinterpret_cast<char*>(out.data()), out.size());
      }) {
  requireByteCount(dtype_, shape_, bytes.size());
}

Tensor Tensor::zeros(Sizes shape, DType dtype) {
  return {dtype, std::move(shape),
          [](std::span<std::byte> out) { std::ranges::fill(out, std::byte{0}); }};
}

Tensor Tensor::viewedAs(DType dtype, Sizes shape) const {
  requireByteCount(dtype, shape, bytes_.size());
  Tensor view = *this;
  view.dtype_ = dtype;
  view.shape_ = std::move(shape);
  return view;
}

Tensor Tensor::rows(int64_t begin, int64_t end) const {
  if (shape_.empty() || begin < 0 || end < begin || end > shape_[0]) {
    fail(ErrorKind::Shape, typeText(type()), " has no rows from ", begin, " to ", end, ".");
  }
  const auto rowBytes = static_cast<size_t>(std::ssize(bytes_) / std::max<int64_t>(shape_[0], 1));
  Sizes shape = shape_;
  shape[0] = end - begin;
  return {dtype_, shape, bytes_.substr(begin * rowBytes, shape[0] * rowBytes)};
}

size_t Tensor::liveBytes() { return allocatedBytes; }

void Tensor::requireDType(DType wanted) const {
  if (wanted == dtype_) return;
  fail(ErrorKind::DType, "the tensor holds ", dtypeName(dtype_), ", but is read as ",
       dtypeName(wanted), ". Name its own element type.");
}

void Tensor::requireSingle() const {
  if (size() == 1) return;
  fail(ErrorKind::Shape, "item needs one element, but the tensor is ", typeText(type()),
       ". Use data.");
}

}  // namespace treejit::native
