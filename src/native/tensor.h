// An immutable, dense, row-major tensor in the process's memory. Copies share the elements.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "spec/shape.h"

namespace treejit::native {

using Sizes = std::vector<int64_t>;

template <class Element>
consteval DType dtypeOf() {
  if constexpr (std::is_same_v<Element, bool>) {
    return DType::Bool;
  } else if constexpr (std::is_same_v<Element, float> || std::is_same_v<Element, double>) {
    return sizeof(Element) == 4 ? DType::Float32 : DType::Float64;
  } else if constexpr (std::is_same_v<Element, std::complex<float>>) {
    return DType::Complex64;
  } else if constexpr (std::is_same_v<Element, std::complex<double>>) {
    return DType::Complex128;
  } else {
    static_assert(std::is_integral_v<Element>, "No dtype has elements of this type.");
    constexpr bool isSigned = std::is_signed_v<Element>;
    if (sizeof(Element) == 1) return isSigned ? DType::Int8 : DType::UInt8;
    if (sizeof(Element) == 2) return isSigned ? DType::Int16 : DType::UInt16;
    if (sizeof(Element) == 4) return isSigned ? DType::Int32 : DType::UInt32;
    return isSigned ? DType::Int64 : DType::UInt64;
  }
}

class Tensor {
 public:
  // `write` sets every byte, now or before the tensor is first read.
  Tensor(DType dtype, Sizes shape, const std::function<void(std::span<std::byte>)>& write);
  // These copy.
  Tensor(DType dtype, Sizes shape, std::string_view bytes);
  template <class Element>
  Tensor(const std::vector<Element>& elements, Sizes shape)
      : Tensor(dtypeOf<Element>(), std::move(shape), bytesOf(std::span(elements))) {}
  template <class Element>
  explicit Tensor(const std::vector<Element>& elements)
      : Tensor(elements, {std::ssize(elements)}) {}

  template <class Element>
  static Tensor scalar(const Element& element) {
    return {dtypeOf<Element>(), {}, bytesOf(std::span(&element, 1))};
  }
  static Tensor zeros(Sizes shape, DType dtype = DType::Float32);

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] const Sizes& shape() const { return shape_; }
  [[nodiscard]] TensorType type() const { return {dtype_, Shape(shape_.begin(), shape_.end())}; }
  [[nodiscard]] int64_t size() const { return std::ssize(bytes_) / byteSize(dtype_); }

  // These hold while any copy of the tensor lives. `Element` must be that of the dtype.
  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  template <class Element>
  [[nodiscard]] std::span<const Element> data() const {
    requireDType(dtypeOf<Element>());
    return {reinterpret_cast<const Element*>(bytes_.data()), static_cast<size_t>(size())};
  }
  template <class Element>
  [[nodiscard]] Element item() const {
    requireSingle();
    return data<Element>()[0];
  }

  // The same bytes as another type of their length.
  [[nodiscard]] Tensor viewedAs(DType dtype, Sizes shape) const;
  // A copy of the part from `begin` to before `end` along axis 0.
  [[nodiscard]] Tensor rows(int64_t begin, int64_t end) const;

  // Of all tensors together.
  static size_t liveBytes();

 private:
  template <class Element>
  static std::string_view bytesOf(std::span<const Element> elements) {
    return {reinterpret_cast<const char*>(elements.data()), elements.size_bytes()};
  }
  void requireDType(DType wanted) const;
  void requireSingle() const;

  DType dtype_;
  Sizes shape_;
  std::shared_ptr<const std::byte> storage_;
  std::string_view bytes_;
};

}  // namespace treejit::native
