// The latest calls and heap sizes, in bounded memory. A host keeps one only while someone watches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "function/function.h"

namespace treejit {

class CallLog {
 public:
  struct Call {
    int64_t function = 0;
    int trace = 0;
    double startMs = 0;
    double durationMs = 0;
  };
  struct HeapSample {
    double timeMs = 0;
    size_t bytes = 0;
  };

  // Each list holds between half this many of the latest entries and this many.
  static constexpr size_t capacity = 4096;

  // `heapBytes` may be slow: it is given a small share of the time.
  explicit CallLog(size_t (*heapBytes)()) : heapBytes_(heapBytes) {}

  // A call that has just ended. Its trace may have been evicted meanwhile.
  void noteRun(const Registry& registry, Call call);

  [[nodiscard]] const std::vector<Call>& calls() const { return calls_; }
  [[nodiscard]] const std::vector<HeapSample>& heap() const { return heap_; }

 private:
  size_t (*heapBytes_)();
  double nextSampleMs_ = 0;
  std::vector<Call> calls_;
  std::vector<HeapSample> heap_;
};

}  // namespace treejit
