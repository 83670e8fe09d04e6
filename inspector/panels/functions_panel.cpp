#include "panels/functions_panel.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.h"
#include "formats/units.h"

namespace treejit::inspector {
namespace {

using capture::Function;
using capture::Trace;
using ui::Align;
using ui::Font;
using ui::Rect;
using ui::theme;

bool needsAttention(const Function& function) {
  constexpr int64_t manyTraces = 4;
  return function.timesJitted > 0 ||
         (function.traceCount >= manyTraces && function.traceCount * 2 > function.calls);
}

// Folders would push the line number out of sight. A click copies the whole place.
void drawSite(Rect area, std::string_view id, const std::string& site, ui::Color color) {
  const std::string_view shown = std::string_view(site).substr(site.find_last_of("/\\") + 1);
  const ui::Pointer pointer =
      ui::interact(id, area.takeLeft(ui::text(area, shown, {Font::Mono, color})));
  if (pointer.hovers) ui::tooltip("Click to copy", site);
  if (pointer.clicked) ui::copy(site);
}

void drawFunctionRow(Rect row, const Function& function) {
  row = row.inset(0, 5);
  Rect title = row.takeTop(20);
  if (needsAttention(function)) ui::dot(title.takeRight(10).center(), 3.5F, theme().warning);
  ui::text(title, function.name, {Font::Strong});
  ui::text(row,
           cat(countText(function.calls, "call", "calls"), " · ",
               countText(function.traceCount, "trace", "traces")),
           {Font::Small, theme().faint});
}

void drawTotals(Rect area, const Function& function) {
  double buildTime = 0;
  int64_t bytes = 0;
  for (const Trace& trace : function.traces) {
    buildTime += trace.traceTime + trace.compileTime;
    if (trace.isCached) bytes += trace.bytes;
  }
  const auto total = [&](std::string_view label, const std::string& amount, ui::Color color) {
    const float width =
        std::max(ui::textWidth(label, Font::Small), ui::textWidth(amount, Font::Title));
    if (width > area.width()) return;
    Rect tile = area.takeLeft(width + 28);
    ui::text(tile.takeTop(26), amount, {Font::Title, color});
    ui::text(tile.takeTop(16), label, {Font::Small, theme().faint});
  };
  total("Calls", groupedText(function.calls), theme().text);
  total("Traces", groupedText(function.traceCount),
        needsAttention(function) ? theme().warning : theme().text);
  total("Cache hits", groupedText(function.hits), theme().text);
  total("Evictions", groupedText(function.evictions), theme().text);
  total("Trace and compile", durationText(buildTime), theme().text);
  total("Cached", bytesText(bytes), theme().text);
}

// From the right; a narrow pane drops the last ones.
using Figures = std::array<std::string, 5>;

void drawFigures(Rect& row, const Figures& figures, ui::Color color) {
  constexpr float columnWidth = 62;
  const auto shown = static_cast<size_t>(std::clamp((row.width() - 220) / columnWidth, 1.0F, 5.0F));
  for (size_t column = shown; column-- > 0;) {
    ui::text(row.takeRight(columnWidth), figures[column], {Font::Small, color, Align::Right});
  }
}

void drawTraceRow(Rect row, const Trace& trace) {
  const auto calls = static_cast<double>(trace.timedRuns);
  drawFigures(
      row,
      {groupedText(trace.hits), durationText(trace.traceTime), durationText(trace.compileTime),
       calls > 0 ? durationText(trace.runTime / calls) : "–", bytesText(trace.bytes)},
      theme().muted);
  const std::string number = cat("#", trace.number);
  ui::text(row.takeLeft(std::max(34.0F, ui::textWidth(number, Font::Mono) + 8)), number,
           {Font::Mono, theme().faint});
  if (!trace.isCached) ui::flowChip(row, "evicted", theme().faint);
  if (trace.reasons.empty()) return;
  ui::text(row, trace.reasons.front(), {Font::Body, trace.isCached ? theme().text : theme().muted});
}

void drawSignatureRow(Rect row, const SignatureChange& change, bool isCompared) {
  ui::ruleAbove(row);
  const float column = row.width() / 3;
  ui::text(row.takeLeft(isCompared ? column : column * 1.5F).inset(0, 1), change.path,
           {Font::Mono});
  const bool differs = isCompared && change.before != change.after;
  const auto side = [&](Rect cell, std::string_view text, ui::Color color) {
    cell.takeLeft(8);
    if (differs) ui::flowChip(cell, text.empty() ? "absent" : text, color, Font::Mono);
    if (!differs) ui::text(cell.inset(7, 0), text, {Font::Mono, theme().faint});
  };
  if (isCompared) side(row.takeLeft(column), change.before, theme().bad);
  side(row, change.after, theme().good);
}

void drawSignature(ui::Page& page, const std::vector<SignatureChange>& rows, const Trace& trace,
                   bool isCompared) {
  constexpr float rowHeight = 26;
  if (rows.empty()) return;
  page.next(12);
  Rect header = page.next(24);
  const float column = header.width() / 3;
  const ui::TextStyle label{Font::Small, theme().faint};
  ui::text(header.takeLeft(column), "Signature", label);
  if (isCompared) {
    ui::text(header.takeLeft(column).inset(15, 0), cat("Nearest: #", trace.nearest), label);
    ui::text(header.inset(15, 0), cat("This one: #", trace.number), label);
  }
  for (const SignatureChange& change : rows) {
    const Rect row = page.next(rowHeight);
    if (ImGui::IsRectVisible(row.topLeft(), row.bottomRight()))
      drawSignatureRow(row, change, isCompared);
  }
}

}  // namespace

void FunctionsPanel::draw(Rect area, History& history) {
  if (history.activity().functions.empty()) {
    ui::emptyState(area, "No jitted functions yet",
                   "Call a function made by tj.jit, or open a capture, to see its traces and the "
                   "reason for each.");
    return;
  }
  auto [left, right] = ui::splitColumns("functions", area, functionsShare_);
  drawFunctions(left, history);
  const Function* function = history.function(history.selection().function);
  if (function == nullptr) return;

  Rect header = right.takeTop(98).inset(ui::margin, 0);
  Rect title = header.takeTop(ui::toolbarHeight);
  ui::flowText(title, function->name, {Font::Strong}, 10);
  drawSite(title, "jit site", function->site, theme().faint);
  drawTotals(header, *function);
  const auto [upper, lower] = ui::splitRows("traces", right, tracesShare_);
  drawTraces(upper, history, *function);
  if (const Trace* trace = history.trace(history.selection())) drawTrace(lower, history, *trace);
}

void FunctionsPanel::drawFunctions(Rect area, History& history) {
  const std::vector<Function>& all = history.activity().functions;
  const auto count = static_cast<int>(all.size());
  const Function* shown = history.function(history.selection().function);
  const int current = shown == nullptr ? -1 : static_cast<int>(shown - all.data());
  const int step =
      (ui::pressed(ImGuiKey_RightArrow) ? 1 : 0) - (ui::pressed(ImGuiKey_LeftArrow) ? 1 : 0);
  const int wanted = std::clamp(current + step, 0, count - 1);
  if (wanted != functions_.selected) functions_.select(wanted);
  ui::fill(area, theme().panel);
  ui::list("function list", area, functions_, {.count = count, .rowHeight = 48, .takesKeys = false},
           [&](int row, Rect line, const ui::Pointer&) { drawFunctionRow(line, all[row]); });
  if (functions_.selected == current) return;
  const Function& chosen = all[functions_.selected];
  history.select({chosen.id, chosen.traces.empty() ? 0 : chosen.traces.back().number});
}

void FunctionsPanel::drawTraces(Rect area, History& history, const Function& function) {
  const auto count = static_cast<int>(function.traces.size());
  const Trace* shown = history.trace(history.selection());
  const int current = shown == nullptr ? -1 : static_cast<int>(shown - function.traces.data());
  if (current != traces_.selected) traces_.select(current);

  Rect header = area.takeTop(26);
  ui::ruleBelow(header);
  header = header.inset(ui::margin, 0);
  header.takeRight(traces_.scrollbarWidth);
  drawFigures(header, {"Hits", "Trace", "Compile", "Run", "Size"}, theme().faint);
  ui::text(header, "Reason", {Font::Small, theme().faint});
  const auto drawRow = [&](int row, Rect line, const ui::Pointer&) {
    drawTraceRow(line, function.traces[row]);
  };
  if (ui::list("trace list", area, traces_, {.count = count}, drawRow)) {
    history.select({function.id, function.traces[traces_.selected].number});
  }
}

void FunctionsPanel::drawTrace(Rect area, const History& history, const Trace& trace) {
  const Function& function = *history.function(history.selection().function);
  const Trace* nearest = history.trace({function.id, trace.nearest});
  if (signatureOf_ != history.selection() || signatureStart_ != trace.start) {
    signature_ = compareSignatures(nearest == nullptr ? trace : *nearest, trace);
    signatureOf_ = history.selection();
    signatureStart_ = trace.start;
  }
  const std::string reasons = join(trace.reasons, "\n", [](const auto& line) { return line; });
  if (ui::copyRequested()) ui::copy(reasons);

  ui::Page page("trace", area);
  Rect title = page.next(28);
  ui::flowText(title, cat("Why trace #", trace.number), {Font::Strong}, 10);
  if (!trace.site.empty()) {
    ui::flowText(title, "called at", {Font::Small, theme().faint}, 6);
    drawSite(title, "call site", trace.site, theme().muted);
  }
  page.paragraph(reasons);
  if (!trace.remedy.empty()) page.callout("Remedy", trace.remedy, theme().good);
  if (function.timesJitted > 0) {
    page.callout(cat("Jitted anew ", groupedText(function.timesJitted), " times at one place"),
                 "Each jit(f) starts with an empty cache. Call jit once, outside the loop or the "
                 "handler, and keep the result.",
                 theme().warning);
  }
  if (!trace.guards.empty()) page.heading("Guards");
  for (const std::string& guard : trace.guards) page.paragraph(guard, {Font::Mono});
  drawSignature(page, signature_, trace, nearest != nullptr);
}

}  // namespace treejit::inspector
