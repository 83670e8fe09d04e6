// Builds a launch list: hands out scratch buffers, and turns passes into dispatches.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "backend/wgsl/shader_writer.h"

namespace treejit::wgsl {

// A range of one of the launch list's buffers.
struct Place {
  int buffer = 0;
  int64_t offset = 0;
  int64_t bytes = 0;
};

struct CopyPasses {
  Pass words;
  Pass bytes;
};

CopyPasses writeCopyPasses(Library& library);

// The statements that give each of `u.count` invocations its `position`, and end the others.
inline constexpr std::string_view oneInvocationEach =
    "let position = group * 256u + thread;\nif (position >= u.count) { return; }\n";

class Recorder {
 public:
  Recorder(const Limits& limits, const CopyPasses& copies) : limits_(&limits), copies_(&copies) {}

  // A buffer that is never shared: one of the caller's tensors, or the mailbox.
  Place reserve(int64_t bytes);
  // A scratch buffer, which later dispatches reuse once it is given back.
  Place take(int64_t bytes);
  void give(const Place& place);
  // Lengthens a reserved buffer, and gives the new part.
  Place extend(int buffer, int64_t bytes);

  // `places` has one for each of the pass's slots.
  void dispatch(const Pass& pass, std::span<const Place> places, int64_t groups,
                std::span<const int64_t> fields, std::span<const int64_t> parameters = {});
  // For a pass that starts with `oneInvocationEach`. Its first field, the count, is not in
  // `fields`.
  void dispatchEach(const Pass& pass, const std::vector<Place>& places, int64_t count,
                    std::vector<int64_t> fields = {}, std::span<const int64_t> parameters = {});
  // The places are in different buffers.
  void copy(const Place& from, const Place& to);
  // Refuses the next dispatch if the device would cut short an invocation with this many turns.
  void requireTurns(int64_t turns) const;

  LaunchList& list() { return list_; }
  LaunchList finish() &&;

 private:
  void grow(int buffer, int64_t bytes);
  void addUniforms(std::span<const int64_t> words);

  const Limits* limits_;
  const CopyPasses* copies_;
  LaunchList list_;
  // The scratch buffers that are not in use, by size.
  std::multimap<int64_t, int> idle_;
};

}  // namespace treejit::wgsl
