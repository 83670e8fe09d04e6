// Every function of a process, under one least-recently-used bound. A host with a garbage collector
// cannot say when a function is dropped, so it names functions by id and copes with their going.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "function/function.h"

namespace treejit {

struct RegistryLimits {
  size_t functions = 4096;
  size_t traces = 4096;
  size_t bytes = size_t{256} << 20U;
};

class Registry {
 public:
  explicit Registry(RegistryLimits limits = {}) : limits_(limits) {}

  // The one that jitted functions share.
  static Registry& global();

  // May forget the function that was used longest ago.
  Function& create(FunctionOptions options);
  // Null once it is forgotten.
  [[nodiscard]] Function* find(int64_t id) const;
  void forget(int64_t id);

  // By id, which is the order of creation.
  [[nodiscard]] const std::map<int64_t, std::unique_ptr<Function>>& functions() const {
    return functions_;
  }
  // How many functions were jitted at this site.
  [[nodiscard]] int64_t creationsAt(const std::string& site) const;
  // No function has this id or a larger one yet.
  [[nodiscard]] int64_t nextId() const { return static_cast<int64_t>(clock_) + 1; }
  [[nodiscard]] size_t traceCount() const { return traceCount_; }
  [[nodiscard]] size_t bytes() const { return bytes_; }

  // Warnings that the host has not shown yet, one to a line.
  std::string warnings;
  // Told of each trace before its code is freed.
  void (*onRelease)(const Trace& trace) = nullptr;

  // For Function.
  uint64_t tick() { return ++clock_; }
  void admit(const Trace& trace);
  void dismiss(const Trace& trace);
  void trim(const Trace& keep);

 private:
  void noteCreation(const FunctionOptions& options);

  RegistryLimits limits_;
  std::map<int64_t, std::unique_ptr<Function>> functions_;
  std::map<std::string, int64_t> creations_;
  uint64_t clock_ = 0;
  size_t traceCount_ = 0;
  size_t bytes_ = 0;
};

}  // namespace treejit
