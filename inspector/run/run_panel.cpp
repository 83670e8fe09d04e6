#include "run/run_panel.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <memory>
#include <thread>
#include <utility>

#include "base/error.h"
#include "formats/saved_function.h"
#include "formats/units.h"
#include "native/capture.h"
#include "native/files.h"
#include "native/loaded.h"

namespace treejit::inspector {
namespace {

using ui::Font;
using ui::Rect;
using ui::theme;

// After the sizes that were traced.
constexpr std::array<int64_t, 5> openSizes{1, 16, 256, 4096, 65536};
constexpr std::array<std::string_view, 4> tabNames{"WebGPU", "CPU", "Difference", "WGSL"};
constexpr int wgslTab = 3;

std::string fileNameOf(const std::string& path) { return std::filesystem::path(path).filename(); }

bool hasOpenSize(const Signature& signature) { return !signature.sizes(); }

void drawSide(Rect& area, const Trial::Side& side) {
  const auto lines = ui::wrap(side.note, Font::Small, area.width() - (2 * ui::margin));
  const auto lineCount = static_cast<float>(side.note.empty() ? 0 : lines.size());
  Rect card = area.takeTop((side.hasRun ? 64 : 42) + (19 * lineCount));
  ui::ruleBelow(card);
  card = card.inset(ui::margin, 9);
  Rect title = card.takeTop(24);
  ui::dot(title.takeLeft(16).center() - ImVec2(4, 0), 3,
          side.hasRun ? theme().good : theme().warning);
  ui::text(title, side.device, {Font::Strong});
  if (side.hasRun) {
    Rect times = card.takeTop(22);
    ui::flowText(times, durationText(side.medianMs) + " a call", {Font::Body}, 14);
    ui::text(times, "first call " + durationText(side.firstMs), {Font::Small, theme().muted});
  }
  for (const auto line : lines) ui::text(card.takeTop(19), line, {Font::Small, theme().muted});
}

}  // namespace

void RunPanel::offer(const std::string& path) {
  Metadata metadata;
  try {
    metadata = native::DataFile(path).document().metadata;
  } catch (const Error&) {
    return;  // It holds no tensors, or the app has said what is wrong with it.
  }
  if (metadata.contains(savedFunctionKey)) return openFunction(path);
  if (metadata.contains("treejit.capture")) return;
  std::erase(files_, path);
  files_.push_back(path);
  source_ = static_cast<int>(files_.size()) + (files_.size() > 1 ? 1 : 0);
  if (app_->drawRun) app_->show(App::Panel::Run);
}

void RunPanel::openFunction(const std::string& path) {
  if (isBusy()) fail(ErrorKind::Value, name_, " is still running. Open this once it has ended.");
  std::string bytes = native::readBytes(path);
  const native::LoadedFunction function = native::loadFunction(bytes);
  try {
    wgsl_ = native::wgslOf(function.concrete(function.examples).plan);
    hasWgsl_ = true;
  } catch (const Error& error) {
    wgsl_ = error.what();
    hasWgsl_ = false;
  }
  function_ = std::move(bytes);
  fileName_ = fileNameOf(path);
  name_ = function.name;
  hasOpenSizes_ = hasOpenSize(function.signature.signature());
  trial_.reset();
  app_->drawRun = [this](Rect area) { draw(area); };
  app_->show(App::Panel::Run);
  showCapture(native::capture());
}

// For the panels that show the function's graph and its calls.
void RunPanel::showCapture(std::string bytes) {
  struct Held {
    explicit Held(std::string given) : bytes(std::move(given)) {}
    std::string bytes;
    MemorySource source{bytes};
  };
  const auto held = std::make_shared<Held>(std::move(bytes));
  const App::Panel panel = app_->shown();
  app_->open({held, &held->source}, fileName_);
  app_->show(panel);
}

void RunPanel::start() {
  TrialRequest request{.function = function_};
  if (source_ > std::ssize(files_)) {
    request.files = files_;
  } else if (source_ > 0) {
    request.files = {files_[source_ - 1]};
  }
  if (size_ > 0) request.openSize = openSizes[size_ - 1];
  std::promise<Trial> promise;
  running_ = promise.get_future();
  std::thread([request = std::move(request), promise = std::move(promise), wake = wake_]() mutable {
    promise.set_value(runTrial(request));
    wake();
  }).detach();
}

void RunPanel::collect() {
  if (!isBusy() || running_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  Trial& trial = trial_.emplace(running_.get());
  viewed_ = nullptr;
  list_.selected =
      std::clamp(list_.selected, 0, std::max(0, static_cast<int>(trial.results.size()) - 1));
  if (!trial.capture.empty()) showCapture(std::move(trial.capture));
}

void RunPanel::draw(Rect area) {
  const Rect toolbar = area.takeTop(ui::toolbarHeight);
  ui::ruleBelow(toolbar);
  drawToolbar(toolbar.inset(ui::margin, 0));
  const auto [left, right] = ui::splitColumns("run", area, listShare_);
  if (!trial_) {
    ui::emptyState(left, cat(name_, " has not run yet"),
                   "Press R to run it on WebGPU and on the CPU. For inputs of your own, drop a "
                   "safetensors, npz or npy file on the window.");
  } else if (!trial_->problem.empty()) {
    ui::Page("problem", left)
        .callout("It cannot run on these inputs", trial_->problem, theme().bad);
  } else {
    drawResults(left);
  }
  ui::fill(right, theme().panel);
  drawDetail(right);
}

void RunPanel::drawToolbar(Rect row) {
  if (isBusy()) {
    ui::text(row, "Running…", {Font::Small, theme().muted, ui::Align::Right});
  } else if (ui::button(row, "Run on both devices") || ui::typed('r')) {
    start();
  }
  const auto fileCount = static_cast<int>(files_.size());
  const auto sourceName = [&](int source) -> std::string {
    if (source == 0) return "Random inputs";
    return source <= fileCount ? fileNameOf(files_[source - 1]) : "All open files";
  };
  ui::chooser("source", row.takeLeft(200), fileCount + (fileCount > 1 ? 2 : 1), sourceName,
              source_);
  row.takeLeft(12);
  if (source_ > 0 || !hasOpenSizes_) return;
  const auto sizeName = [](int size) {
    return size == 0 ? "Default sizes" : "Open sizes of " + groupedText(openSizes[size - 1]);
  };
  ui::chooser("size", row.takeLeft(200), std::ssize(openSizes) + 1, sizeName, size_);
}

void RunPanel::drawResults(Rect area) {
  if (!trial_) return;
  for (const Trial::Side& side : trial_->sides) drawSide(area, side);
  const std::vector<Trial::Result>& results = trial_->results;
  const auto drawRow = [&](int row, Rect line, const ui::Pointer&) {
    const Trial::Result& result = results[row];
    if (result.elements[2]) {
      const bool isSame = result.largestDifference == 0;
      line.takeRight(
          12 + ui::text(line,
                        isSame ? "identical" : "within " + roundedText(result.largestDifference, 2),
                        {Font::Small, isSame ? theme().good : theme().muted, ui::Align::Right}));
    }
    ui::flowText(line, result.path, {Font::Mono});
    ui::text(line, result.type, {Font::Mono, theme().muted});
  };
  ui::list("results", area, list_, {.count = static_cast<int>(results.size()), .rowHeight = 28},
           drawRow);
}

void RunPanel::drawDetail(Rect area) {
  Rect bar = area.takeTop(38);
  ui::ruleBelow(bar);
  bar = bar.inset(4, 0);
  ui::tabs(bar, tabNames, tab_);
  if (tab_ == wgslTab && !hasWgsl_) return ui::emptyState(area, "No WGSL", wgsl_);
  if (tab_ == wgslTab) {
    bar.takeRight(ui::margin - 4);
    if (ui::button(bar, "Copy") || ui::copyRequested()) ui::copy(wgsl_);
    return ui::codeView("wgsl", area, wgsl_);
  }
  const bool hasRow = trial_ && list_.selected >= 0 && list_.selected < std::ssize(trial_->results);
  const std::optional<Elements>* elements =
      hasRow ? &trial_->results[list_.selected].elements[tab_] : nullptr;
  if (elements == nullptr || !*elements) {
    return ui::emptyState(area, "No results here",
                          "They appear once the function has run on the device.");
  }
  if (viewed_ != &**elements) {
    viewed_ = &**elements;
    TensorView next(*viewed_);
    if (view_) next.continueFrom(*view_);
    view_.emplace(std::move(next));
  }
  if (view_) view_->draw(area.inset(ui::margin, 10));
}

}  // namespace treejit::inspector
