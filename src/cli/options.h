// The command line of treejit-run.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "native/device.h"

namespace treejit::cli {

extern const char* const usage;

struct Options {
  bool wantsHelp = false;
  std::string function;
  std::vector<std::string> inputs;
  std::string output;
  native::Device device = native::Device::Auto;
  // How many further calls to time.
  int repeat = 0;
  // 0 leaves the default.
  int threads = 0;
  bool shards = false;
  // Stored names, or their first keys. If there are none, every open axis 0 is split.
  std::vector<std::string> shardedNames;
  bool sums = false;
};

// Throws a Value error for a line that makes no sense.
Options parseOptions(std::span<char* const> arguments);

}  // namespace treejit::cli
