#include "panels/graph_panel.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "formats/units.h"
#include "panels/trace_chooser.h"
#include "ui/scrolling.h"

namespace treejit::inspector {
namespace {

using capture::Program;
using ui::Font;
using ui::Rect;
using ui::theme;

int firstComputedNode(const Program& program) {
  if (program.nodes.empty()) return -1;
  const auto found = std::ranges::find_if(
      program.nodes, [](const auto& node) { return node.step >= 0 && node.operands.size() > 1; });
  return found == program.nodes.end() ? 0 : static_cast<int>(found - program.nodes.begin());
}

std::string_view regionName(const Program::Node& call, int region) {
  if (call.regions.size() != 2) return "body";
  return region == 0 ? "true side" : "false side";
}

}  // namespace

void GraphPanel::showGraph(std::shared_ptr<const Program> graph, int node) {
  graph_ = std::move(graph);
  canvas_.emplace(graph_);
  node_ = node;
}

void GraphPanel::drawTrail(Rect& area) {
  Rect row = area.takeTop(38);
  ui::ruleBelow(row);
  row = row.inset(ui::margin, 0);
  const bool leaves = ui::button(row, "Back") || ui::pressed(ImGuiKey_Backspace);
  const auto describe = [](const Entered& entered) {
    const Program::Node& call = entered.graph->nodes[entered.node];
    return cat(call.op, " ", regionName(call, entered.region));
  };
  ui::text(row, cat("Inside ", join(trail_, " › ", describe)), {Font::Small, theme().muted});
  if (!leaves) return;
  showGraph(trail_.back().graph, trail_.back().node);
  trail_.pop_back();
}

// Enter opens the first region, and Shift+Enter the last.
void GraphPanel::offerRegions(Rect& row) {
  const Program::Node& call = graph_->nodes[node_];
  const int last = std::min(static_cast<int>(call.regions.size()), 2) - 1;
  int chosen = -1;
  if (last >= 0 && ui::pressed(ImGuiKey_Enter)) chosen = ImGui::GetIO().KeyShift ? last : 0;
  for (int region = last; region >= 0; --region) {
    if (ui::button(row, cat("Open ", regionName(call, region)))) chosen = region;
  }
  if (chosen < 0) return;
  trail_.push_back({graph_, node_, chosen});
  showGraph(call.regions[chosen], firstComputedNode(*call.regions[chosen]));
}

void GraphPanel::draw(Rect area, History& history) {
  if (history.activity().programs.empty()) {
    ui::emptyState(area, "No graph yet",
                   "Call a function made by tj.jit, or open a capture, to see its operations and "
                   "how they were fused into kernels.");
    return;
  }
  Rect toolbar = area.takeTop(ui::toolbarHeight);
  ui::ruleBelow(toolbar);
  toolbar = toolbar.inset(ui::margin, 0);
  chooseTrace(toolbar, history);
  const auto program = history.program(history.selection());
  if (!program) {
    ui::emptyState(area, "This trace has no graph", "It has left the cache. Choose another above.");
    return;
  }
  if (program != program_) {
    program_ = program;
    trail_.clear();
    showGraph(program, firstComputedNode(*program));
  }
  if (ui::button(toolbar, "Fit")) canvas_->fit();
  ui::text(toolbar,
           cat(countText(std::ssize(program->nodes), "node", "nodes"), " fused into ",
               countText(std::ssize(program->steps), "step", "steps")),
           {Font::Small, theme().faint});
  auto [left, right] = ui::splitColumns("graph", area, canvasShare_);
  if (!trail_.empty()) drawTrail(left);
  canvas_->draw(left, node_);
  ui::fill(right, theme().panel);
  if (node_ >= 0) drawKernel(right, *program);
}

void GraphPanel::drawKernel(Rect area, const Program& program) {
  const Program::Node& node = graph_->nodes[node_];
  Rect header = area.takeTop(62).inset(ui::margin, 8);
  if (!node.regions.empty()) offerRegions(header);
  Rect title = header.takeTop(24);
  ui::flowText(title, node.op, {Font::Strong});
  ui::flowText(title, node.detail, {Font::Mono});
  ui::text(title, node.type, {Font::Mono, theme().muted});
  if (node.step < 0) {
    ui::emptyState(area, "No kernel of its own",
                   "Inputs, constants and views are read in place by the kernels that use them.");
    return;
  }
  const Program::Kernel& kernel = program.kernels[program.steps[node.step]];
  const auto members = std::ranges::count(program.nodes, node.step, &Program::Node::step);
  ui::flowChip(header, cat("Step ", node.step), ui::categoryColor(node.step));
  const bool isOfCall = !trail_.empty() || !node.regions.empty();
  ui::text(header,
           cat(kernel.kind, isOfCall ? ", with all its regions"
                                     : " kernel of " + countText(members, "node", "nodes")),
           {Font::Small, theme().muted});

  Rect bar = area.takeTop(38);
  ui::ruleBelow(bar);
  bar = bar.inset(4, 0);
  constexpr std::array<std::string_view, 2> listings{"Kernel IR", "Generated code"};
  if (ui::typed('g')) listing_ = 1 - listing_;
  ui::tabs(bar, listings, listing_);
  const std::string& code = listing_ == 0 ? kernel.ir : kernel.code;
  bar.takeRight(ui::margin - 4);
  if (ui::button(bar, "Copy") || ui::copyRequested()) ui::copy(code);
  if (code.empty()) {
    ui::emptyState(area, "No generated code", "This kernel is not compiled: the core runs it.");
    return;
  }
  ImGui::PushID((node.step * 2) + listing_);
  ui::codeView("listing", area, code);
  ImGui::PopID();
}

}  // namespace treejit::inspector
