// `jit` over a C++ function, on the same trace cache as JavaScript's.
//
// Any thread may call, but calls run one at a time.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <source_location>
#include <string>
#include <type_traits>
#include <utility>

#include "function/call_log.h"
#include "native/device.h"
#include "native/tree.h"

namespace treejit::native {

struct JitOptions {
  std::string name = "anonymous";
  Dynamic dynamic = Dynamic::Auto;
  // A list with one tree of specs for each argument. Other calls are refused.
  std::optional<Tree> signature;
  Device device = Device::Auto;
  int maxTraces = 64;
  // What a fractional number becomes when it meets no float tensor.
  DType defaultFloat = DType::Float32;
};

// One trace, to look at.
struct Concrete {
  // Lists and trees of specs, which name each size that is open, alike in both.
  Tree signature;
  Tree outputSpecs;
  Plan plan;
  std::string graph;
};

// Copies share the cache.
class Jitted {
 public:
  // It takes the list of arguments, with a `Value` for each tensor.
  using Body = std::function<Tree(const Tree& arguments)>;

  Jitted(Body body, JitOptions options,
         std::source_location site = std::source_location::current());

  template <class... Arguments>
  Tree operator()(const Arguments&... arguments) const {
    return call(Tree::list({Tree(arguments)...}));
  }
  // Takes a list. Inside a trace, the body is inlined.
  [[nodiscard]] Tree call(const Tree& arguments) const;
  // The trace for a list of examples or specs.
  [[nodiscard]] Concrete concrete(const Tree& arguments) const;

  // Of the latest call; nothing before the first.
  [[nodiscard]] std::optional<DeviceChoice> device() const;
  [[nodiscard]] Stats stats() const;
  // Why each trace was made, and where the latest call ran.
  [[nodiscard]] std::string explain() const;
  void clear() const;

 private:
  class Cache;
  std::shared_ptr<Cache> cache_;
};

namespace detail {

// Held by whatever touches the caches or the recorded calls.
std::unique_lock<std::recursive_mutex> lockCaches();
CallLog& callLog();
void requireArity(const Tree& arguments, size_t count);

template <class Parameter>
Parameter parameterFrom(const Tree& tree) {
  if constexpr (std::is_same_v<Parameter, Value>) {
    return tree.value();
  } else if constexpr (std::is_same_v<Parameter, bool>) {
    return tree.flag();
  } else if constexpr (std::is_same_v<Parameter, double>) {
    return tree.number();
  } else if constexpr (std::is_same_v<Parameter, std::string>) {
    return tree.text();
  } else {
    static_assert(std::is_same_v<Parameter, Tree>,
                  "A jitted function takes Value, Tree, double, bool and std::string.");
    return tree;
  }
}

template <class Result, class... Parameters>
Jitted::Body spreadArguments(std::function<Result(Parameters...)> body) {
  return [body = std::move(body)](const Tree& arguments) {
    requireArity(arguments, sizeof...(Parameters));
    return [&]<int... index>(std::integer_sequence<int, index...>) {
      return Tree(body(parameterFrom<std::remove_cvref_t<Parameters>>(arguments[index])...));
    }(std::make_integer_sequence<int, sizeof...(Parameters)>());
  };
}

}  // namespace detail

// `body` takes a `Value` for a tensor, a `Tree` for a structure, and a double, bool or string for a
// static value. It gives a `Value` or a `Tree`, and runs only to be traced.
template <class Body>
Jitted jit(Body body, JitOptions options = {},
           std::source_location site = std::source_location::current()) {
  return {detail::spreadArguments(std::function(std::move(body))), std::move(options), site};
}

}  // namespace treejit::native
