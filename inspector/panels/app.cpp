#include "panels/app.h"

#include <algorithm>
#include <array>
#include <exception>
#include <new>
#include <span>
#include <utility>

#include "base/text.h"

namespace treejit::inspector {
namespace {

using ui::Font;
using ui::Rect;
using ui::theme;

// Both are by Panel. A hint is a key and what it does.
constexpr std::array<std::string_view, 6> panelNames{"Structure", "Compare",  "Functions",
                                                     "Graph",     "Timeline", "Run"};
using Hint = std::array<std::string_view, 2>;
constexpr std::array<std::array<Hint, 4>, 6> hints{{
    {{{"↑ ↓", "select"}, {"← →", "fold"}, {"/", "search"}, {"[ ]", "slice"}}},
    {{{"↑ ↓", "select"}, {"A", "show all"}}},
    {{{"↑ ↓", "trace"}, {"← →", "function"}}},
    {{{"↑ ↓ ← →", "select"}, {"+ −", "zoom"}, {"G", "code"}, {"[ ]", "trace"}}},
    {{{"← →", "pan"}, {"+ −", "zoom"}, {"F", "fit"}, {"[ ]", "trace"}}},
    {{{"R", "run"}, {"↑ ↓", "result"}, {"[ ]", "slice"}}},
}};

void drawLogo(ImVec2 center) {
  const ImVec2 root = center + ImVec2(0, -5);
  for (const float side : {-6.0F, 6.0F}) {
    const ImVec2 leaf = center + ImVec2(side, 5);
    ImGui::GetWindowDrawList()->AddLine(root - ImVec2(0.5F, 0.5F), leaf - ImVec2(0.5F, 0.5F),
                                        theme().faint, 1.5F);
    ui::dot(leaf, 3, side < 0 ? theme().good : theme().warning);
  }
  ui::dot(root, 3.5F, theme().accent);
}

bool userActed() {
  for (int key = ImGuiKey_Tab; key <= ImGuiKey_MouseMiddle; ++key) {
    if (ImGui::IsKeyPressed(static_cast<ImGuiKey>(key), false)) return true;
  }
  return false;
}

}  // namespace

void App::attempt(const std::string& title, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::bad_alloc&) {
    reportProblem(title, "There is not enough memory for it.");
  } catch (const std::exception& error) {
    reportProblem(title, error.what());
  }
}

void App::reportProblem(std::string title, std::string message) {
  problemTitle_ = std::move(title);
  problem_ = std::move(message);
}

void App::addValues(std::vector<capture::Value> values) {
  Values added;
  for (capture::Value& value : values)
    added.push_back(std::make_shared<const Outline>(std::move(value)));
  for (const auto& outline : added) {
    std::erase_if(values_,
                  [&](const auto& old) { return old->value().name == outline->value().name; });
  }
  if (!added.empty()) structure_.show(static_cast<int>(values_.size()));
  values_.insert(values_.end(), added.begin(), added.end());
  const auto count = static_cast<int>(values_.size());
  if (count >= 2) compare_.show(count - 2, count - 1);
}

void App::open(const std::shared_ptr<const ByteSource>& source, std::string_view name) {
  attempt(cat("Cannot open ", name), [&] {
    capture::Contents contents = capture::openFile(source, name);
    const bool hasFunctions = contents.activity && !contents.activity->functions.empty();
    addValues(std::move(contents.values));
    if (contents.activity) {
      history_ = {};
      history_.update(std::move(*contents.activity));
      captureName_ = name;
    }
    show(hasFunctions ? Panel::Functions : Panel::Structure);
    problem_.clear();
  });
}

void App::update(std::string_view activity) {
  isLive_ = true;
  if (!captureName_.empty()) return;
  attempt("Cannot follow the program", [&] { history_.update(capture::readActivity(activity)); });
}

bool App::replaceValues(const std::shared_ptr<const ByteSource>& source) {
  attempt("Cannot show the value", [&] {
    capture::Contents contents = capture::openFile(source, {});
    values_.clear();
    addValues(std::move(contents.values));
  });
  if (std::exchange(captureName_, {}).empty()) return false;
  history_ = {};
  return true;
}

void App::frame() {
  ui::screenText().clear();
  if (userActed()) ui::statusNote().clear();
  Rect area = Rect::sized({0, 0}, ImGui::GetIO().DisplaySize);
  ImGui::SetNextWindowPos(area.topLeft());
  ImGui::SetNextWindowSize(area.size());
  ImGui::Begin("inspector", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoBringToFrontOnFocus);
  drawTopBar(area.takeTop(42));
  const Rect status = area.takeBottom(28);
  if (!problem_.empty()) drawProblem(area);
  {
    const ui::Clip clip(area);
    drawPanel(area);
  }
  drawStatusBar(status);
  ImGui::End();
}

void App::drawTopBar(Rect bar) {
  ui::fill(bar, theme().panel);
  ui::ruleBelow(bar);
  bar = bar.inset(ui::margin - 6, 0);
  if (bar.width() > 680) {
    drawLogo(bar.takeLeft(32).center());
    ui::flowText(bar, "treejit", {Font::Strong}, 18);
  }
  const auto names = std::span(panelNames).first(panelNames.size() - (drawRun ? 0 : 1));
  for (int index = 0; index < std::ssize(names); ++index) {
    if (ui::typed(static_cast<char>('1' + index))) panel_ = index;
  }
  ui::tabs(bar, names, panel_);
  const auto offers = [&](std::string_view label) {
    return bar.width() > 64 && ui::button(bar, label);
  };
  if (close && offers("Close")) close();
  if (offers(theme().isDark ? "Light" : "Dark") || ui::typed('t')) ui::setTheme(!theme().isDark);
  if (chooseFile && (offers("Open") || ui::typed('o'))) chooseFile();
  if (saveCapture && isLive_ && captureName_.empty() && offers("Save")) saveCapture();
}

void App::drawStatusBar(Rect bar) const {
  ui::fill(bar, theme().panel);
  ui::ruleAbove(bar);
  bar = bar.inset(ui::margin, 0);
  const bool showsLive = isLive_ && captureName_.empty();
  bar.takeRight(ui::text(bar, showsLive ? "Live" : captureName_,
                         {Font::Small, theme().faint, ui::Align::Right}));
  if (const Rect light = bar.takeRight(18); showsLive) ui::dot(light.center(), 3, theme().good);
  if (!ui::statusNote().empty()) {
    ui::text(bar, ui::statusNote(), {Font::Small, theme().good});
    return;
  }
  const auto hint = [&](const Hint& words) {
    const float width = ui::textWidth(words[0], Font::Small) + ui::textWidth(words[1], Font::Small);
    if (words[0].empty() || width + 6 > bar.width()) return;
    ui::flowText(bar, words[0], {Font::Small, theme().muted}, 6);
    ui::flowText(bar, words[1], {Font::Small, theme().faint}, 20);
  };
  hint({drawRun ? "1–6" : "1–5", "panel"});
  for (const Hint& words : hints[panel_]) hint(words);
}

void App::drawProblem(Rect& area) {
  const auto lines = ui::wrap(problem_, Font::Body, area.width() - 120);
  Rect banner = area.takeTop(40 + (21 * static_cast<float>(lines.size())));
  ui::fill(banner, ui::withAlpha(theme().bad, 0.1F));
  ui::ruleBelow(banner);
  banner = banner.inset(ui::margin, 9);
  const bool isDismissed = ui::button(banner, "Dismiss") || ui::pressed(ImGuiKey_Escape);
  ui::text(banner.takeTop(22), problemTitle_, {Font::Strong, theme().bad});
  for (const auto line : lines) ui::text(banner.takeTop(21), line);
  if (isDismissed) problem_.clear();
}

void App::drawPanel(Rect area) {
  switch (static_cast<Panel>(panel_)) {
    case Panel::Structure: return structure_.draw(area, values_);
    case Panel::Compare: return compare_.draw(area, values_);
    case Panel::Functions: return functions_.draw(area, history_);
    case Panel::Graph: return graph_.draw(area, history_);
    case Panel::Timeline: return timeline_.draw(area, history_);
    case Panel::Run: return drawRun(area);
  }
}

}  // namespace treejit::inspector
