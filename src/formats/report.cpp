#include "formats/report.h"

#include <utility>
#include <vector>

#include "base/text.h"
#include "formats/outline.h"
#include "formats/units.h"
#include "nest/path.h"

namespace treejit {
namespace {

// Only arrays of plain values are cut short: every tensor is listed.
constexpr int32_t shownItems = 20;

void appendTrace(std::string& out, const capture::Trace& trace) {
  const std::string number = cat("  #", trace.number, " ");
  const std::string indent(number.size(), ' ');
  out += number + join(trace.reasons, "\n" + indent, [](const auto& line) { return line; }) + "\n";
  if (!trace.site.empty()) out += cat(indent, "called at ", trace.site, "\n");
  if (!trace.remedy.empty()) out += cat(indent, trace.remedy, "\n");
  for (const std::string& guard : trace.guards) out += cat(indent, "guard: ", guard, "\n");
  out += cat(indent, countText(trace.hits, "hit", "hits"), ", traced in ",
             durationText(trace.traceTime), ", compiled in ", durationText(trace.compileTime), ", ",
             trace.isCached ? bytesText(trace.bytes) : "evicted", "\n");
}

std::string functionReport(const capture::Function& function) {
  std::string out = cat(function.name, ": ", countText(function.calls, "call", "calls"), ", ",
                        countText(function.traceCount, "trace", "traces"));
  if (function.evictions > 0) out += ", " + countText(function.evictions, "eviction", "evictions");
  out += "\n";
  if (function.timesJitted > 0) {
    out += cat("  jitted anew ", groupedText(function.timesJitted), " times at ", function.site,
               ": call jit once and keep the result\n");
  }
  for (const capture::Trace& trace : function.traces) appendTrace(out, trace);
  return out;
}

std::string valueReport(const Outline& outline) {
  const Structure& structure = outline.structure();
  std::string out;
  std::vector<NodeId> ancestors;
  for (NodeId node = 0; node < structure.nodeCount();) {
    while (!ancestors.empty() && structure.end(ancestors.back()) <= node) ancestors.pop_back();
    out.append(2 * ancestors.size(), ' ');
    const NodeId parent = structure.parent(node);
    const Key key = structure.key(node);
    if (parent != noNode && key.kind == KeyKind::Index && key.index >= shownItems &&
        outline.totals(parent).tensors == 0) {
      out += cat("… ", groupedText(structure.arity(parent) - key.index), " more\n");
      node = structure.end(parent);
      continue;
    }
    out += cat(outline.label(node), ": ", outline.summary(node));
    const Totals totals = outline.totals(node);
    if (node == 0 || (!structure.isLeaf(node) && totals.tensors > 0))
      out += cat(" (", totals.text(), ")");
    out += "\n";
    ancestors.push_back(node++);
  }
  for (const auto& [key, text] : outline.document().metadata) {
    out += cat("metadata ", quotedText(key), ": ", quotedText(text), "\n");
  }
  return out;
}

}  // namespace

std::string reportOn(capture::Contents contents) {
  std::vector<std::string> sections;
  if (contents.activity) {
    for (const auto& function : contents.activity->functions)
      sections.push_back(functionReport(function));
    if (sections.empty()) sections.emplace_back("No jitted functions.\n");
  }
  for (capture::Value& value : contents.values) {
    sections.push_back(valueReport(Outline(std::move(value))));
  }
  return join(sections, "\n", [](const auto& section) { return section; });
}

}  // namespace treejit
