#include "function/reason.h"

#include <algorithm>

#include "base/text.h"
#include "function/registry.h"
#include "nest/compare.h"
#include "nest/path.h"

namespace treejit {
namespace {

constexpr size_t mostLines = 4;
constexpr size_t mostCandidates = 8;
// A warning takes this many traces within this many calls.
constexpr size_t frequentTraces = 8;
constexpr int64_t frequentWindow = 1000;

// Whether it leads into the argument that web/data/lookahead.ts adds.
bool isUpcoming(std::string_view path) {
  return path.find("[\"sizes of the next elements\"]") != std::string_view::npos;
}

bool looksAhead(const Signature& call) {
  const int32_t last = call.structure.leafCount() - 1;
  return last >= 0 && isUpcoming(leafPath(call.structure, last, ""));
}

// The equality that ties a symbol to one number, directly or else through another symbol.
const Guard& fixingGuard(const Trace& trace, int symbol) {
  const Guard* found = &trace.guards.back();
  for (const Guard& guard : trace.guards) {
    if (guard.relation != Guard::Relation::Equal) continue;
    if (!guard.left.isConstant() && !guard.right.isConstant()) continue;
    found = &guard;
    if (guard.left.mentions(symbol) || guard.right.mentions(symbol)) break;
  }
  return *found;
}

// The differences of a call from one earlier trace. Only the first few are put into words.
class Changes {
 public:
  Changes(const Trace& earlier, const Signature& call) : earlier_(&earlier), call_(&call) {
    reason_.nearest = earlier.number;
  }

  [[nodiscard]] size_t count() const { return count_; }

  Reason finish() {
    if (count_ > mostLines) {
      reason_.lines.push_back(cat("and ", counted(count_ - mostLines, "more change")));
    }
    return std::move(reason_);
  }

  void compareForms() {
    const Signature& before = earlier_->signature;
    const Comparison comparison(before.structure, call_->structure, Match::Exact);
    for (const Difference& difference : comparison.differences()) {
      if (!wantsWords()) continue;
      const std::string path = comparison.path(difference, "args");
      if (path == "args" && looksAhead(*call_) && !looksAhead(before)) {
        add("", "next takes elements whose sizes vary, so calls now look at them first", "");
      } else if (isUpcoming(path)) {
        add("", "an iterator that next reads has ended, or is another one", "");
      } else {
        add(path, comparison.changeText(difference, "args"),
            "Each structure has its own trace: keep the same containers, keys and key order.");
      }
    }
    for (const NodePair pair : comparison.leaves()) {
      const Leaf& old = before.leaves[before.structure.firstLeaf(pair.expected)];
      const Leaf& given = call_->leaves[call_->structure.firstLeaf(pair.actual)];
      if (old.sameForm(given) || !wantsWords()) continue;
      const std::string path = pathText(call_->structure, pair.actual, "args");
      add(path, cat(path, " changed from ", old.describe(), " to ", given.describe()),
          remedyFor(old, given));
    }
    if (before.defaultFloat != call_->defaultFloat && wantsWords()) {
      add("",
          cat("the default dtype changed from ", dtypeName(before.defaultFloat), " to ",
              dtypeName(call_->defaultFloat)),
          "Call setDefaultDtype once, at the start.");
    }
  }

  // For a call of the same form.
  void compareSizes(const Trace& fresh) {
    const std::vector<AxisPlace> axes = call_->axes();
    for (size_t index = 0; index < axes.size(); ++index) {
      const Dim& old = earlier_->pattern[index];
      if (!old.isConstant() || call_->at(axes[index]).size == old || !wantsWords()) continue;
      const Dim& size = fresh.pattern[index];
      if (size.isConstant()) {
        addSize(axes[index], "", "With dynamic: 'auto' or 'batch', one trace serves every size.");
      } else if (fresh.code->graph.symbols().resolve(size).isConstant()) {
        addCause(axes[index], fixingGuard(fresh, *size.asSymbol()), fresh, " assumes ");
      } else {
        addSize(axes[index], "; it now takes any size", "");
      }
    }
    if (count_ > 0) return;
    const std::optional<std::vector<int64_t>> sizes = call_->sizes();
    const std::optional<std::vector<int64_t>> symbols = sizes ? earlier_->solve(*sizes) : sizes;
    const Guard* guard = symbols ? earlier_->failedGuard(*symbols) : nullptr;
    wantsWords();
    if (guard != nullptr) {
      addGuard(*guard, axes);
    } else if (symbols) {
      add("", cat("trace #", earlier_->number, " would have served, but it was evicted"),
          "Raise maxTraces, or call with fewer different arguments.");
    } else {
      add("",
          sizes ? "sizes that share a name in the nearest trace now differ" : "traced from specs",
          "");
    }
  }

 private:
  static std::string_view remedyFor(const Leaf& old, const Leaf& given) {
    if (old.kind != Leaf::Kind::Static || given.kind != Leaf::Kind::Static) {
      return "Each dtype and rank has its own trace: convert with astype or reshape beforehand.";
    }
    if (given.text.starts_with('<')) {
      return "Functions and opaque values are compared by identity: make it once and reuse it.";
    }
    if (given.text.find_first_of("-0123456789") == 0) {
      return "Each value has its own trace: pass a number that varies as tj.scalar(value).";
    }
    return "Each value has its own trace: pass what varies often as a tensor, or leave it out.";
  }

  // Counts one more change.
  bool wantsWords() { return ++count_ <= mostLines; }

  void add(std::string path, std::string line, std::string_view remedy) {
    if (reason_.lines.empty()) {
      reason_.path = std::move(path);
      reason_.remedy = remedy;
    }
    reason_.lines.push_back(std::move(line));
  }

  void addSize(AxisPlace place, std::string_view ending, std::string_view remedy) {
    const auto sizeIn = [&](const Signature& signature) {
      const AxisSpec& axis = signature.at(place);
      return axis.size ? axis.size->text() : "any size";
    };
    const std::string path = leafPath(call_->structure, place.leaf, "args");
    const bool isLone = call_->leaves[place.leaf].kind == Leaf::Kind::Size;
    add(path,
        cat(isUpcoming(path) ? "a size of the element that next takes" : path,
            isLone ? "" : cat(": axis ", place.axis), " changed from ", sizeIn(earlier_->signature),
            " to ", sizeIn(*call_), ending),
        remedy);
  }

  void addGuard(const Guard& guard, std::span<const AxisPlace> axes) {
    // Blames a size that the guard mentions, and one that changed if there is any.
    std::optional<AxisPlace> culprit;
    for (size_t index = 0; index < axes.size(); ++index) {
      const std::optional<int> symbol = earlier_->pattern[index].asSymbol();
      if (!symbol || !(guard.left.mentions(*symbol) || guard.right.mentions(*symbol))) continue;
      const bool changed = earlier_->signature.at(axes[index]) != call_->at(axes[index]);
      if (changed || !culprit) culprit = axes[index];
      if (changed) break;
    }
    addCause(culprit.value_or(axes[0]), guard, *earlier_, " had assumed ");
  }

  void addCause(AxisPlace place, const Guard& guard, const Trace& owner, std::string_view verb) {
    if (guard.cause.starts_with(sizeReadCause)) {
      addSize(place, cat(", and ", guard.cause),
              cat("Use x.dim(", place.axis, "), which shapes and ops accept, in place of x.shape[",
                  place.axis, "] or x.size."));
    } else {
      addSize(place,
              cat(", and ", guard.cause.empty() ? "the trace" : guard.cause, verb,
                  guard.text(owner.symbolNames)),
              "");
    }
  }

  const Trace* earlier_;
  const Signature* call_;
  Reason reason_;
  size_t count_ = 0;
};

bool wouldServe(const Trace& trace, const Signature& call) {
  const std::optional<std::vector<int64_t>> sizes = call.sizes();
  const std::optional<std::vector<int64_t>> symbols = sizes ? trace.solve(*sizes) : sizes;
  return symbols && trace.failedGuard(*symbols) == nullptr;
}

}  // namespace

Reason reasonForTrace(const Function& function, const Trace& fresh) {
  const Signature& call = fresh.signature;
  const auto& history = function.history();
  if (history.empty()) {
    return {.lines = {function.stats.traces == 0 ? "first call"
                                                 : "the cache was cleared, or its traces evicted"}};
  }
  const Trace* sameForm = nullptr;
  for (const auto& trace : history) {
    if (!trace->signature.sameForm(call)) continue;
    sameForm = trace.get();
    if (wouldServe(*trace, call)) break;
  }
  if (sameForm != nullptr) {
    Changes changes(*sameForm, call);
    changes.compareSizes(fresh);
    return changes.finish();
  }
  std::optional<Changes> nearest;
  for (size_t age = 1; age <= std::min(history.size(), mostCandidates); ++age) {
    Changes changes(*history[history.size() - age], call);
    changes.compareForms();
    if (!nearest || changes.count() < nearest->count()) nearest = std::move(changes);
    if (nearest->count() <= 1) break;
  }
  return nearest->finish();
}

void warnIfRetracing(Function& function) {
  const auto& history = function.history();
  if (!function.warning.empty() || history.size() < frequentTraces) return;
  const int64_t calls =
      function.stats.calls - history[history.size() - frequentTraces]->callsBefore;
  const Trace& latest = *history.back();
  if (calls > frequentWindow || latest.reason.remedy.empty()) return;
  function.warning =
      cat("treejit: ", function.options().name, " was traced ", frequentTraces, " times in ",
          counted(calls + 1, "call"), latest.callSite.empty() ? "" : ", last at ", latest.callSite,
          ": ", latest.reason.lines[0], ". ", latest.reason.remedy);
  function.registry().warnings += function.warning + "\n";
}

}  // namespace treejit
