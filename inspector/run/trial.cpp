#include "run/trial.h"

#include <algorithm>
#include <cmath>
#include <exception>
#include <random>

#include "native/treejit.h"
#include "nest/path.h"

namespace treejit::inspector {
namespace {

using native::Tensor;
using native::Tree;

// For a size that was left open even in the trace.
constexpr int64_t defaultOpenSize = 32;
constexpr size_t mostTimedCalls = 21;
constexpr double timingBudgetMs = 500;

// Floats are from 0 to 1, and integers from 0 to 3, which suits logarithms and indices alike.
Tensor randomTensor(DType dtype, const native::Sizes& shape, std::mt19937& engine) {
  const float end = isInexact(dtype) ? 1 : dtype == DType::Bool ? 2 : 4;
  std::uniform_real_distribution<float> uniform(0, end);
  const Tensor floats(DType::Float32, shape, [&](std::span<std::byte> out) {
    for (float& value :
         std::span(reinterpret_cast<float*>(out.data()), out.size() / sizeof(float))) {
      value = isInexact(dtype) ? uniform(engine) : std::floor(uniform(engine));
    }
  });
  const auto convert = [&](const Value& x) { return ops::astype(x, dtype); };
  return native::jit(convert, {.device = native::Device::Cpu})(floats).tensor();
}

Tree argumentsFor(const native::LoadedFunction& function, const TrialRequest& request) {
  if (!request.files.empty()) {
    const std::vector<native::DataFile> files(request.files.begin(), request.files.end());
    return argumentsFrom(function.signature, files);
  }
  std::mt19937 engine(1);  // NOLINT(bugprone-random-generator-seed): runs should repeat.
  const auto draw = [&](const Tree& wanted, const Tree& example) {
    const Spec accepted = wanted.spec();
    const Spec traced = example.spec();
    native::Sizes shape;
    for (const AxisSpec& axis : *accepted.shape) {
      const Dim asTraced = (*traced.shape)[shape.size()].size.value_or(defaultOpenSize);
      shape.push_back(axis.size ? axis.size->constant()
                                : request.openSize.value_or(asTraced.constant()));
    }
    return randomTensor(accepted.dtype, shape, engine);
  };
  return map(draw, function.signature, function.examples);
}

Tree timeCalls(const native::Jitted& function, const Tree& arguments, Trial::Side& side) {
  const double start = milliseconds();
  Tree results = function.call(arguments);
  side.firstMs = milliseconds() - start;
  std::vector<double> times;
  while (times.empty() || (times.size() < mostTimedCalls &&
                           milliseconds() - start < side.firstMs + timingBudgetMs)) {
    const double before = milliseconds();
    static_cast<void>(function.call(arguments));
    times.push_back(milliseconds() - before);
  }
  std::ranges::sort(times);
  side.medianMs = times[times.size() / 2];
  const native::DeviceChoice choice = function.device().value_or(native::DeviceChoice());
  side.device = choice.device == native::Device::Cpu ? "CPU" : choice.name;
  if (choice.isSoftware) side.note = "A software adapter: its times say nothing of a GPU.";
  side.hasRun = true;
  return results;
}

// A complex number counts as its two parts.
std::vector<double> numbersOf(const Elements& given) {
  const Elements parts{realPartOf(given.dtype), {}, given.bytes};
  std::vector<double> numbers(parts.count());
  parts.readNumbers(0, numbers);
  return numbers;
}

void compareSides(Trial::Result& result) {
  const auto& [left, right, unused] = result.elements;
  if (!left || !right) return;
  std::vector<double> gaps = numbersOf(*left);
  const std::vector<double> others = numbersOf(*right);
  for (size_t index = 0; index < gaps.size(); ++index) {
    double& gap = gaps[index];
    const bool isSame = gap == others[index] || (std::isnan(gap) && std::isnan(others[index]));
    gap = isSame ? 0 : gap - others[index];
    if (std::isnan(gap) || std::abs(gap) > result.largestDifference)
      result.largestDifference = std::abs(gap);
  }
  result.elements[2] = {
      isComplex(left->dtype) ? DType::Complex128 : DType::Float64, left->shape,
      std::string(reinterpret_cast<const char*>(gaps.data()), gaps.size() * sizeof(double))};
}

void addResults(const Tree& tree, size_t side, std::vector<Trial::Result>& results) {
  size_t next = 0;
  for (int32_t leaf = 0; leaf < std::ssize(tree.leaves()); ++leaf) {
    const auto* tensor = std::get_if<Tensor>(&tree.leaves()[leaf]);
    if (tensor == nullptr) continue;
    if (next == results.size()) {
      results.push_back({leafPath(tree.structure(), leaf, "result"), typeText(tensor->type())});
    }
    Trial::Result& result = results[next++];
    result.elements[side] = {tensor->dtype(), tensor->shape(), std::string(tensor->bytes())};
    compareSides(result);
  }
}

}  // namespace

Trial runTrial(const TrialRequest& request) {
  Trial trial{.sides = {{{.device = "WebGPU"}, {.device = "CPU"}}}};
  try {
    const std::array functions{native::loadFunction(request.function, native::Device::WebGpu),
                               native::loadFunction(request.function, native::Device::Cpu)};
    const Tree arguments = argumentsFor(functions[0], request);
    assertCompatible(functions[0].signature, arguments);
    for (size_t side = 0; side < functions.size(); ++side) {
      try {
        addResults(timeCalls(functions[side], arguments, trial.sides[side]), side, trial.results);
      } catch (const Error& error) {
        trial.sides[side].note = error.what();
      }
    }
    trial.capture = native::capture();
  } catch (const std::exception& error) {
    trial.problem = error.what();
  }
  return trial;
}

}  // namespace treejit::inspector
