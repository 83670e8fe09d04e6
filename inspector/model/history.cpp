#include "model/history.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "base/text.h"

namespace treejit::inspector {
namespace {

capture::TraceKey latestRetrace(const capture::Activity& activity) {
  capture::TraceKey latest;
  std::pair<bool, double> best{false, -1};
  for (const capture::Function& function : activity.functions) {
    if (function.traces.empty()) continue;
    const capture::Trace& last = function.traces.back();
    if (const std::pair rank{last.number > 1 || function.timesJitted > 0, last.start};
        rank >= best) {
      best = rank;
      latest = {function.id, last.number};
    }
  }
  return latest;
}

}  // namespace

void History::update(capture::Activity activity) {
  activity.programs.merge(activity_.programs);
  activity_ = std::move(activity);
  positionOfFunction_.clear();
  for (size_t position = 0; const capture::Function& function : activity_.functions) {
    positionOfFunction_[function.id] = position++;
  }
  std::erase_if(activity_.programs, [&](const auto& entry) { return !trace(entry.first); });

  userChose_ = userChose_ && function(selection_.function) != nullptr &&
               (selection_.trace == 0 || trace(selection_) != nullptr);
  if (!userChose_) selection_ = latestRetrace(activity_);
}

void History::select(capture::TraceKey key) {
  selection_ = key;
  userChose_ = true;
}

const capture::Function* History::function(int64_t id) const {
  const auto found = positionOfFunction_.find(id);
  return found == positionOfFunction_.end() ? nullptr : &activity_.functions[found->second];
}

const capture::Trace* History::trace(capture::TraceKey key) const {
  const capture::Function* owner = function(key.function);
  if (owner == nullptr) return nullptr;
  const auto found = std::ranges::find(owner->traces, key.trace, &capture::Trace::number);
  return found == owner->traces.end() ? nullptr : &*found;
}

std::shared_ptr<const capture::Program> History::program(capture::TraceKey key) const {
  const auto found = activity_.programs.find(key);
  return found == activity_.programs.end() ? nullptr : found->second;
}

std::string History::traceName(capture::TraceKey key) const {
  const capture::Function* owner = function(key.function);
  return owner == nullptr ? "No trace" : cat(owner->name, " #", key.trace);
}

std::vector<SignatureChange> compareSignatures(const capture::Trace& before,
                                               const capture::Trace& after) {
  std::vector<SignatureChange> rows;
  std::unordered_map<std::string_view, size_t> rowOfPath;
  for (const auto& [path, text] : after.signature) {
    rowOfPath[path] = rows.size();
    rows.push_back({path, "", text});
  }
  for (const auto& [path, text] : before.signature) {
    if (const auto found = rowOfPath.find(path); found != rowOfPath.end()) {
      rows[found->second].before = text;
    } else {
      rows.push_back({path, text, ""});
    }
  }
  std::ranges::stable_partition(rows, [](const auto& row) { return row.before != row.after; });
  return rows;
}

}  // namespace treejit::inspector
