#include "cli/options.h"

#include <charconv>
#include <filesystem>
#include <optional>
#include <string_view>

#include "base/error.h"

namespace treejit::cli {

const char* const usage =
    R"(Usage: treejit-run FUNCTION --input FILE --output FILE [--device auto|webgpu|cpu]

Runs a function that f.concrete(...).save() wrote.

  --input FILE    A safetensors, .npz or .npy file with the arguments' tensors, named as
                  save([...args]) from treejit/io names them. It can be repeated.
  --output FILE   Gets the results: as .npz or .npy if it ends so, and else as safetensors.
  --device NAME   auto, the default, is WebGPU on a hardware adapter that can run the function,
                  and else the CPU.
  --threads N     For the CPU. One for each processor by default.
  --repeat N      Calls it N more times, and prints the median time.
  --shard[=NAME]  Under mpiexec, each rank reads and runs its part of axis 0 of the named
                  arguments, or of all whose axis 0 is open. Results are concatenated.
  --sum           With --shard, adds up the results that have no such axis.
)";

namespace {

native::Device deviceNamed(std::string_view name) {
  if (name == "auto") return native::Device::Auto;
  if (name == "webgpu") return native::Device::WebGpu;
  if (name == "cpu") return native::Device::Cpu;
  fail(ErrorKind::Value, "--device is auto, webgpu or cpu, not \"", name, "\".");
}

int countIn(std::string_view text, std::string_view option) {
  int count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error == std::errc() && end == text.data() + text.size() && count >= 0) return count;
  fail(ErrorKind::Value, option, " takes a whole number, not \"", text, "\".");
}

void check(const Options& options) {
  if (options.function.empty()) fail(ErrorKind::Value, "name the file of a saved function.");
  if (options.output.empty()) fail(ErrorKind::Value, "give --output FILE for the results.");
  if (options.sums && !options.shards) fail(ErrorKind::Value, "--sum goes with --shard.");
  std::vector<std::string> sources = options.inputs;
  sources.push_back(options.function);
  for (const std::string& source : sources) {
    std::error_code missing;
    if (!std::filesystem::equivalent(source, options.output, missing)) continue;
    fail(ErrorKind::Value, "the output would replace ", source, ". Choose another file.");
  }
}

}  // namespace

Options parseOptions(std::span<char* const> arguments) {
  Options options;
  for (auto next = arguments.begin(); next != arguments.end();) {
    std::string_view name = *next++;
    std::optional<std::string> attached;
    if (const size_t sign = name.find('=');
        name.starts_with("--") && sign != std::string_view::npos) {
      attached = name.substr(sign + 1);
      name = name.substr(0, sign);
    }
    const auto value = [&]() -> std::string {
      if (attached) return *attached;
      if (next == arguments.end()) fail(ErrorKind::Value, name, " needs a value.");
      return *next++;
    };
    if (name == "--help" || name == "-h") return {.wantsHelp = true};
    if (name == "--input") {
      options.inputs.push_back(value());
    } else if (name == "--output") {
      options.output = value();
    } else if (name == "--device") {
      options.device = deviceNamed(value());
    } else if (name == "--repeat") {
      options.repeat = countIn(value(), name);
    } else if (name == "--threads") {
      options.threads = countIn(value(), name);
    } else if (name == "--shard") {
      options.shards = true;
      if (attached) options.shardedNames.push_back(*attached);
    } else if (name == "--sum" && !attached) {
      options.sums = true;
    } else if (name.starts_with('-') || !options.function.empty()) {
      fail(ErrorKind::Value, "\"", name, "\" is no option.");
    } else {
      options.function = name;
    }
  }
  check(options);
  return options;
}

}  // namespace treejit::cli
