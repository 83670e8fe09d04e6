// The list of numbers in which web/function/wire.ts and the bindings exchange requests and replies.
// One crossing carries a whole signature or op, where Embind would cross once for each property.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "function/signature.h"

namespace treejit::bindings {

// The symbolic sizes that the host holds handles to, by handle.
using SizeTable = std::vector<Dim>;

// Reads the request from its start. A constant size is itself; handle h is h + 0.5.
class Request {
 public:
  explicit Request(const SizeTable* sizes = nullptr) : sizes_(sizes) {}

  [[nodiscard]] bool hasMore() const;
  double number();
  int32_t integer() { return static_cast<int32_t>(number()); }
  int64_t longInteger() { return static_cast<int64_t>(number()); }
  Dim size();
  std::string text();
  TensorType type();
  Spec spec();
  Signature signature();

 private:
  const SizeTable* sizes_;
  size_t next_ = 0;
};

// Starts a new reply, which the host reads at `address()` before it next calls the core.
class Reply {
 public:
  explicit Reply(SizeTable* sizes = nullptr);

  template <class Number>
  Reply& add(Number number) {
    return append(static_cast<double>(number));
  }
  Reply& size(const Dim& dim);
  Reply& text(std::string_view text);
  Reply& type(const TensorType& type);
  Reply& spec(const Spec& spec);
  [[nodiscard]] uintptr_t address() const;

 private:
  Reply& append(double number);

  SizeTable* sizes_;
};

}  // namespace treejit::bindings
