#include "compile/group_order.h"

#include <algorithm>
#include <utility>

namespace treejit {
namespace {

// Room between depths, so that moving one group seldom pushes its producers too.
constexpr int64_t depthGap = 1024;
// Keeps fusion linear in the size of the graph.
constexpr size_t searchLimit = 256;

bool contains(std::span<const int> groups, int group) {
  return std::ranges::find(groups, group) != groups.end();
}

}  // namespace

int64_t GroupOrder::deepest(std::span<const int> groups) const {
  int64_t depth = -1;
  for (const int group : groups) depth = std::max(depth, entries_[group].depth);
  return depth;
}

void GroupOrder::link(int group, std::span<const int> readers) {
  for (const int reader : readers) {
    std::vector<int>& producers = entries_[reader].producers;
    if (producers.empty() || producers.back() != group) producers.push_back(group);
  }
}

void GroupOrder::add(std::span<const int> readers) {
  entries_.push_back({deepest(readers) + depthGap, {}});
  link(static_cast<int>(entries_.size()) - 1, readers);
}

bool GroupOrder::tryRunBefore(int group, std::span<const int> readers) {
  const int64_t floor = deepest(readers);
  std::vector<int> upstream;
  if (entries_[group].depth <= floor) upstream.push_back(group);
  for (size_t next = 0; next < upstream.size(); ++next) {
    if (contains(readers, upstream[next]) || upstream.size() > searchLimit) return false;
    for (const int producer : entries_[upstream[next]].producers) {
      if (entries_[producer].depth <= floor && !contains(upstream, producer)) {
        upstream.push_back(producer);
      }
    }
  }

  std::vector<std::pair<int, int64_t>> raises{{group, floor + 1}};
  for (size_t next = 0; next < raises.size(); ++next) {
    const auto [raised, depth] = raises[next];
    if (entries_[raised].depth >= depth) continue;
    entries_[raised].depth = depth;
    for (const int producer : entries_[raised].producers) raises.emplace_back(producer, depth + 1);
  }
  link(group, readers);
  return true;
}

std::vector<int> GroupOrder::runningOrder() const {
  std::vector<uint8_t> isRead(entries_.size());
  for (const Entry& entry : entries_) {
    for (const int producer : entry.producers) isRead[producer] = 1;
  }
  // Groups were made from the last node to the first, so a stack visits them in program order.
  // A complemented entry marks a group whose producers are done.
  std::vector<int> pending;
  for (int group = 0; group < std::ssize(entries_); ++group) {
    if (isRead[group] == 0) pending.push_back(group);
  }
  std::vector<uint8_t> visited(entries_.size());
  std::vector<int> order;
  while (!pending.empty()) {
    const int group = pending.back();
    pending.pop_back();
    if (group < 0) {
      order.push_back(-group - 1);
    } else if (std::exchange(visited[group], 1) == 0) {
      pending.push_back(-group - 1);
      const std::vector<int>& producers = entries_[group].producers;
      pending.insert(pending.end(), producers.begin(), producers.end());
    }
  }
  return order;
}

}  // namespace treejit
