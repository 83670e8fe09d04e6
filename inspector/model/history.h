// A program's activity, with the trace that the panels are showing.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "formats/activity.h"

namespace treejit::inspector {

class History {
 public:
  // A live update need not repeat a program that an earlier one gave. Until the user chooses a
  // trace, the latest retrace is shown.
  void update(capture::Activity activity);
  void select(capture::TraceKey key);

  [[nodiscard]] const capture::Activity& activity() const { return activity_; }
  [[nodiscard]] capture::TraceKey selection() const { return selection_; }
  // Each of these is null if there is no such thing.
  [[nodiscard]] const capture::Function* function(int64_t id) const;
  [[nodiscard]] const capture::Trace* trace(capture::TraceKey key) const;
  [[nodiscard]] std::shared_ptr<const capture::Program> program(capture::TraceKey key) const;
  // "predict #2".
  [[nodiscard]] std::string traceName(capture::TraceKey key) const;

 private:
  capture::Activity activity_;
  std::map<int64_t, size_t> positionOfFunction_;
  capture::TraceKey selection_;
  bool userChose_ = false;
};

// One path of two signatures. A side that lacks it is empty.
struct SignatureChange {
  std::string path;
  std::string before;
  std::string after;
};

// Every path of either signature, those that differ first.
std::vector<SignatureChange> compareSignatures(const capture::Trace& before,
                                               const capture::Trace& after);

}  // namespace treejit::inspector
