#include "panels/buffer_chart.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "formats/units.h"
#include "panels/trace_chooser.h"
#include "ui/widgets.h"

namespace treejit::inspector {
namespace {

using capture::Program;
using ui::Align;
using ui::Font;
using ui::Rect;
using ui::theme;

void drawSteps(Rect row, const Program& program) {
  const auto count = static_cast<int>(program.steps.size());
  const float stepWidth = row.width() / static_cast<float>(count);
  const int stride = std::max(1, static_cast<int>(std::ceil(60 / std::max(stepWidth, 1e-3F))));
  for (int step = 0; step + stride <= count; step += stride) {
    const std::string& kind = program.kernels[program.steps[step]].kind;
    ui::text(row.takeLeft(stepWidth * static_cast<float>(stride)),
             stepWidth > 100 ? cat("Step ", step, " · ", kind) : cat("Step ", step),
             {Font::Small, theme().faint, stride == 1 ? Align::Center : Align::Left});
  }
}

void drawBuffers(Rect plot, const Program& program, int64_t arenaBytes) {
  const bool isHovered = ui::interact("buffers", plot).hovers;
  const float stepWidth = plot.width() / static_cast<float>(program.steps.size());
  const float byteHeight = plot.height() / static_cast<float>(arenaBytes);
  const Program::Buffer* hovered = nullptr;
  for (const Program::Buffer& buffer : program.buffers) {
    const float bottom = plot.bottom - (static_cast<float>(buffer.offset) * byteHeight);
    Rect box{plot.left + (static_cast<float>(buffer.firstStep) * stepWidth),
             bottom - std::max(2.0F, static_cast<float>(buffer.bytes) * byteHeight),
             plot.left + (static_cast<float>(buffer.lastStep + 1) * stepWidth), bottom};
    const ui::Color color = ui::categoryColor(buffer.firstStep);
    if (isHovered && box.contains(ImGui::GetMousePos())) hovered = &buffer;
    if (box.width() < 8 || box.height() < 8) {
      ui::fill(box, color);
      continue;
    }
    box = box.inset(1.5F, 1.5F);
    ui::fill(box, ui::withAlpha(color, hovered == &buffer ? 0.3F : 0.18F), 4);
    ui::outline(box, ui::withAlpha(color, 0.6F), 4);
    if (box.height() < 18 || box.width() < 64) continue;
    const std::string size = bytesText(buffer.bytes);
    const std::string both = cat(buffer.type, " · ", size);
    ui::text(box, ui::textWidth(both, Font::Small) < box.width() - 12 ? both : size,
             {Font::Small, theme().text, Align::Center});
  }
  if (hovered == nullptr) return;
  ui::tooltip(hovered->type,
              cat(bytesText(hovered->bytes), " at offset ", groupedText(hovered->offset),
                  ", from step ", hovered->firstStep, " to step ", hovered->lastStep));
}

}  // namespace

void drawBufferChart(Rect area, History& history) {
  area = area.inset(ui::margin, 4);
  Rect toolbar = area.takeTop(ui::toolbarHeight);
  ui::text(toolbar.takeLeft(120), "Buffer lifetimes", {Font::Strong});
  chooseTrace(toolbar, history);
  const auto program = history.program(history.selection());
  if (!program) {
    ui::emptyState(area, "This trace has no plan", "It has left the cache. Choose another above.");
    return;
  }
  int64_t arenaBytes = 0;
  int64_t totalBytes = 0;
  for (const Program::Buffer& buffer : program->buffers) {
    arenaBytes = std::max(arenaBytes, buffer.offset + buffer.bytes);
    totalBytes += buffer.bytes;
  }
  if (arenaBytes == 0) {
    ui::emptyState(area, "No temporary buffers",
                   "Every value in this plan stays in registers or goes straight to an output.");
    return;
  }
  ui::text(toolbar,
           cat(countText(std::ssize(program->buffers), "temporary", "temporaries"), ", ",
               bytesText(totalBytes), " in all, in an arena of ", bytesText(arenaBytes)),
           {Font::Small, theme().faint});
  Rect axis = area.takeLeft(120).inset(10, 0);
  const Rect steps = area.takeBottom(26);
  axis.bottom = area.bottom;
  ui::text(axis.takeTop(18), bytesText(arenaBytes), {Font::Small, theme().faint, Align::Right});
  ui::text(axis.takeBottom(18), "0 B", {Font::Small, theme().faint, Align::Right});
  ui::fill(area, theme().panel, 4);
  drawSteps(steps, *program);
  drawBuffers(area, *program, arenaBytes);
}

}  // namespace treejit::inspector
