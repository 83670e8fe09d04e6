// One run of a saved function on each device, and how their results differ. It draws nothing.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/elements.h"

namespace treejit::inspector {

struct TrialRequest {
  // The bytes of the saved function.
  std::string function;
  // The paths of data files. Without any, the inputs are random.
  std::vector<std::string> files;
  // Of each open size of random inputs. Without one, they are as they were traced.
  std::optional<int64_t> openSize;
};

struct Trial {
  // WebGPU, then the CPU.
  struct Side {
    std::string device;
    // Why it gave no results; or else what to know of its times.
    std::string note;
    bool hasRun = false;
    // The first includes compiling. Both include copying to and from the device.
    double firstMs = 0;
    double medianMs = 0;
  };
  struct Result {
    std::string path;
    std::string type;
    // By side, and then the first less the second. Each is missing if a side did not run.
    std::array<std::optional<Elements>, 3> elements;
    // In magnitude. Equal infinities and two NaNs count as equal.
    double largestDifference = 0;
  };

  // If the inputs could not be made, so that nothing ran.
  std::string problem;
  std::array<Side, 2> sides;
  std::vector<Result> results;
  // With the traces and their calls.
  std::string capture;
};

// Each side starts from the file's own Variables, and its results are those of its first call.
Trial runTrial(const TrialRequest& request);

}  // namespace treejit::inspector
