#include "panels/graph_panel.h"

#include <algorithm>
#include <array>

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

}  // namespace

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
  if (!canvas_ || &canvas_->program() != program.get()) {
    canvas_.emplace(program);
    node_ = firstComputedNode(*program);
  }
  if (ui::button(toolbar, "Fit")) canvas_->fit();
  ui::text(toolbar,
           cat(countText(std::ssize(program->nodes), "node", "nodes"), " fused into ",
               countText(std::ssize(program->steps), "step", "steps")),
           {Font::Small, theme().faint});
  const auto [left, right] = ui::splitColumns("graph", area, canvasShare_);
  canvas_->draw(left, node_);
  ui::fill(right, theme().panel);
  if (node_ >= 0) drawKernel(right, *program);
}

void GraphPanel::drawKernel(Rect area, const Program& program) {
  const Program::Node& node = program.nodes[node_];
  Rect header = area.takeTop(62).inset(ui::margin, 8);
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
  ui::text(header, cat(kernel.kind, " kernel of ", countText(members, "node", "nodes")),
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
