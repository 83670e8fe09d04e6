// Fits a line by gradient descent, on batches of several sizes. Given a path, it also writes a
// capture there, for treejit-viewer.
#include <treejit/treejit.h>

#include <cstdio>
#include <exception>
#include <vector>

namespace tj = treejit::native;

namespace {

tj::Tree step(const tj::Tree& line, const tj::Value& x, const tj::Value& y, double rate) {
  const auto loss = [&](const tj::Tree& fitted) {
    const tj::Value predicted = (fitted["slope"].value() * x) + fitted["offset"].value();
    return tj::ops::mean(tj::ops::square(predicted - y), {0});
  };
  const auto descend = [&](const tj::Tree& parameter, const tj::Tree& gradient) {
    return parameter.value() - (rate * gradient.value());
  };
  return tj::map(descend, line, tj::valueAndGrad(loss, line).second);
}

void fit(const char* capturePath) {
  const tj::Jitted fastStep = tj::jit(step, {.name = "step"});
  tj::Tree line =
      tj::Tree::object({{"slope", tj::Tensor::scalar(0.0F)}, {"offset", tj::Tensor::scalar(0.0F)}});
  for (int turn = 0; turn < 60; ++turn) {
    std::vector<float> x(20 + (turn % 5));
    std::vector<float> y(x.size());
    for (size_t index = 0; index < x.size(); ++index) {
      x[index] = (static_cast<float>(index) / 10) - 1;
      y[index] = (3 * x[index]) + 0.5F;
    }
    line = fastStep(line, tj::Tensor(x), tj::Tensor(y), 0.5);
  }
  std::printf("y = %.3f x + %.3f\n", line["slope"].tensor().item<float>(),
              line["offset"].tensor().item<float>());
  std::puts(fastStep.explain().c_str());
  if (capturePath != nullptr) tj::writeBytes(capturePath, tj::capture({{"line", line}}));
}

}  // namespace

int main(int count, char** arguments) {
  try {
    fit(count > 1 ? arguments[1] : nullptr);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
