#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

#include "native/treejit.h"

namespace treejit::native {
namespace {

using Catch::Matchers::ContainsSubstring;
using Floats = std::vector<float>;

Floats floatsOf(const Tree& tree) {
  const Tensor tensor = tree.tensor();
  return {tensor.data<float>().begin(), tensor.data<float>().end()};
}

const JitOptions onCpu{.name = "f", .device = Device::Cpu};

std::string temporaryPath(const std::string& name) {
  return (std::filesystem::temp_directory_path() / cat("treejit-", getpid(), "-", name)).string();
}

TEST_CASE("a native function retraces for statics and relaxes sizes") {
  const Tensor offset(Floats{10});
  const Jitted f = jit(
      [&](const Tree& in, double rate, const std::string& mode) {
        const Value y = (in["x"].value() * rate) + traced(offset);
        return Tree::object({{"y", y}, {"same", in["x"]}, {"mode", mode}});
      },
      onCpu);
  const auto call = [&](const Floats& x, double rate) {
    return f(Tree::object({{"x", Tensor(x)}}), rate, "a \"b\"");
  };
  CHECK(floatsOf(call({1, 2}, 0.5)["y"]) == Floats{10.5, 11});
  CHECK(floatsOf(call({1, 2, 4}, 0.5)["same"]) == Floats{1, 2, 4});
  CHECK(floatsOf(call({2, 2, 2, 2}, 0.5)["y"]) == Floats(4, 11));
  CHECK(call({1, 2}, 1e-7)["mode"].text() == "a \"b\"");
  CHECK(f.stats().traces == 3);
  CHECK_THAT(f.explain(), ContainsSubstring("args[1] changed from 0.5 to 1e-7") &&
                              ContainsSubstring("ran on the CPU"));
}

TEST_CASE("native Variables stay live through nested calls and threads") {
  const Variable total(Tensor::scalar(0.0F));
  const Jitted add = jit([&](const Value& x) {
    total.assign(total.value() + x);
    return total.value();
  });
  const Jitted twice = jit([&](const Value& x) { return Tree::list({add(x), add(x)}); }, onCpu);
  CHECK(floatsOf(twice(Tensor::scalar(1.0F))[1]) == Floats{2});
  total.set(Tensor::scalar(100.0F));
  const auto work = [&] {
    for (int turn = 0; turn < 20; ++turn) twice(Tensor::scalar(1.0F));
  };
  {
    const std::jthread other(work);
    work();
  }
  CHECK(total.current().item<float>() == 180);
  CHECK(twice.stats().traces == 1);
}

TEST_CASE("native mistakes are errors that leave the function working") {
  JitOptions options = onCpu;
  options.signature = Tree::list({spec({"n"}), spec({"n"})});
  const Jitted f = jit([](const Value& x, const Value& y) { return x + y; }, options);
  const Tensor pair(Floats{1, 2});
  CHECK_THROWS_WITH(f(pair, Tensor::zeros({3})), ContainsSubstring("args[1]: expected float32[n]"));
  CHECK_THROWS_WITH(f(pair, spec({2})), ContainsSubstring("args[1]: got a spec"));
  CHECK_THROWS_WITH(f(pair, pair).tensor().data<double>(), ContainsSubstring("holds float32"));
  CHECK_THROWS_WITH(Tensor(Floats{1, 2}, {3}), ContainsSubstring("as many elements"));
  CHECK_THROWS_WITH(jit([](const Value& x) { return x; })(pair, 1),
                    ContainsSubstring("1 argument"));
  CHECK_THROWS_WITH(traced(pair), ContainsSubstring("only inside a jitted function"));
  CHECK(floatsOf(f(pair, pair)) == Floats{2, 4});
}

TEST_CASE("part of a tensor is read without the rest of its file") {
  const std::string path = temporaryPath("rows.safetensors");
  Floats values(1 << 16);
  values[2] = 5;
  save(path, Tree::object({{"x", Tensor(values, {1 << 15, 2})}}));
  CHECK(floatsOf(load(path)["x"]) == values);
  const DataFile file(path);
  std::filesystem::resize_file(path, 1000);
  CHECK(floatsOf(file.read(file.document().tensors[0], {1, 3})) == Floats{5, 0, 0, 0});
  CHECK_THROWS_WITH(file.read(file.document().tensors[0]), ContainsSubstring("became shorter"));
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace treejit::native
