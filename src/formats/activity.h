// What a program's jitted functions have done, as a capture holds it: plain data and finished
// text, so that a viewer needs none of the compiler. Times are milliseconds on one clock.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace treejit::capture {

// Every index in a program is in range, and a node's operands come before it.
struct Program {
  struct Node {
    std::string op;
    // An input's path, a constant's value or a primitive's attributes.
    std::string detail;
    std::string type;
    std::vector<int> operands;
    // The step that computes it, or -1.
    int step = -1;
    // The graphs that a loop or a branch runs. They have only nodes and outputs, and their steps
    // are those of the outermost program.
    std::vector<std::shared_ptr<const Program>> regions;
  };
  struct Kernel {
    std::string kind;
    std::string ir;
    // What the back end made of it; empty where it is interpreted.
    std::string code;
  };
  // A temporary's place in the arena, at the sizes of the call that was traced.
  struct Buffer {
    std::string type;
    int64_t offset = 0;
    int64_t bytes = 0;
    int firstStep = 0;
    int lastStep = 0;
  };

  std::vector<Node> nodes;
  std::vector<int> outputs;
  std::vector<Kernel> kernels;
  // The kernel that each step runs.
  std::vector<int> steps;
  std::vector<Buffer> buffers;
};

struct SignatureRow {
  std::string path;
  std::string text;
};

struct Trace {
  int number = 0;
  bool isCached = false;
  std::vector<std::string> reasons;
  std::string remedy;
  // The number of the trace that the reasons compare with, or 0.
  int nearest = 0;
  std::string site;
  std::vector<SignatureRow> signature;
  std::vector<std::string> guards;
  int64_t hits = 0;
  int64_t bytes = 0;
  double start = 0;
  double traceTime = 0;
  double compileTime = 0;
  // The calls that were recorded, and their total.
  int64_t timedRuns = 0;
  double runTime = 0;
};

struct Function {
  int64_t id = 0;
  std::string name;
  std::string site;
  // How many functions have been jitted at that site, if it happens again and again; else 0.
  int64_t timesJitted = 0;
  int64_t calls = 0;
  int64_t hits = 0;
  int64_t traceCount = 0;
  int64_t evictions = 0;
  // The cached traces and the latest others, oldest first.
  std::vector<Trace> traces;
};

struct TraceKey {
  int64_t function = 0;
  int trace = 0;

  bool operator==(const TraceKey&) const = default;
  bool operator<(const TraceKey& other) const {
    return function != other.function ? function < other.function : trace < other.trace;
  }
};

struct Call {
  TraceKey key;
  double start = 0;
  double duration = 0;
};

struct HeapSample {
  double time = 0;
  int64_t bytes = 0;
};

struct Activity {
  std::vector<Function> functions;
  std::map<TraceKey, std::shared_ptr<const Program>> programs;
  // The latest ones, in order of time. They are recorded only on request.
  std::vector<Call> calls;
  std::vector<HeapSample> heap;
};

// Throws a Format error for broken text. docs/inspector.md describes the JSON.
Activity readActivity(std::string_view json);

}  // namespace treejit::capture
