// treejit-run: runs a saved function on the tensors in data files.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <new>
#include <span>
#include <vector>

#include "base/error.h"
#include "cli/options.h"
#include "native/files.h"
#include "native/loaded.h"
#include "runtime/native/thread_pool.h"
#ifdef TREEJIT_HAS_MPI
#include "cli/shards.h"
#endif

namespace treejit::cli {
namespace {

using native::LoadedFunction;
using native::Tree;

LoadedFunction openFunction(const Options& options) {
  const std::string file = native::readBytes(options.function);
  try {
    return native::loadFunction(file, options.device);
  } catch (const Error& error) {
    fail(error.kind(), options.function, ": ", error.what());
  }
}

double medianMilliseconds(const LoadedFunction& function, const Tree& arguments, int count) {
  std::vector<double> times(count);
  for (double& time : times) {
    const double start = milliseconds();
    static_cast<void>(function.call(arguments));
    time = milliseconds() - start;
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

// What it says goes to standard error, so that the output can be /dev/stdout.
Tree callAndReport(const LoadedFunction& function, const Tree& arguments, const Options& options,
                   const std::string& prefix) {
  if (options.threads > 0) setThreadCount(options.threads);
  Tree results = function.call(arguments);
  std::string report = cat(prefix, function.name, " ran on ",
                           function.device().value_or(native::DeviceChoice()).text(), "\n");
  if (options.repeat > 0) {
    report += cat(prefix, "median of ", counted(options.repeat, "call"), ": ",
                  numberText(medianMilliseconds(function, arguments, options.repeat)), " ms\n");
  }
  std::fputs(report.c_str(), stderr);
  return results;
}

void runWhole(const Options& options) {
  const LoadedFunction function = openFunction(options);
  const std::vector<native::DataFile> files(options.inputs.begin(), options.inputs.end());
  const Tree arguments = argumentsFrom(function.signature, files);
  save(options.output, callAndReport(function, arguments, options, ""), function.resultJson);
}

#ifdef TREEJIT_HAS_MPI
void runShard(const Options& options, char** /*commandLine*/) {
  const native::Ranks ranks;
  const LoadedFunction function = openFunction(options);
  const std::vector<native::DataFile> files(options.inputs.begin(), options.inputs.end());
  const Tree own = callAndReport(function, readShard(ranks, function, files, options), options,
                                 cat("rank ", ranks.rank(), " of ", ranks.count(), ": "));
  const Tree results = combineShards(ranks, function, own, options);
  if (ranks.rank() == 0) save(options.output, results, function.resultJson);
}
#else
// The build of this program that has MPI takes over the process.
void runShard(const Options& /*options*/, char** commandLine) {
  std::error_code unknown;
  std::filesystem::path own = std::filesystem::read_symlink("/proc/self/exe", unknown);
  if (unknown) own = commandLine[0];
  execvp(own.replace_filename("treejit-run-ranks").c_str(), commandLine);
  fail(ErrorKind::Device, "--shard needs ", own.string(),
       ", which is built where MPI is installed.");
}
#endif

}  // namespace
}  // namespace treejit::cli

int main(int count, char** arguments) {
  using namespace treejit::cli;
  Options options;
  try {
    options = parseOptions(std::span(arguments, count).subspan(1));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "treejit-run: %s\n\n%s", error.what(), usage);
    return 2;
  }
  try {
    if (options.wantsHelp) {
      std::fputs(usage, stdout);
    } else if (options.shards) {
      runShard(options, arguments);
    } else {
      runWhole(options);
    }
    return 0;
  } catch (const std::bad_alloc&) {
    std::fputs("treejit-run: there is not enough memory. Work in batches.\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "treejit-run: %s\n", error.what());
  }
  return 1;
}
