// Runs a saved function on WebGPU and on the CPU. Only the desktop build has this panel.
#pragma once

#include <future>
#include <optional>
#include <string>
#include <vector>

#include "panels/app.h"
#include "run/trial.h"

namespace treejit::inspector {

class RunPanel {
 public:
  // Runs take a thread of their own, which calls `wake` when it is done.
  RunPanel(App& app, void (*wake)()) : app_(&app), wake_(wake) {}

  // Takes a file that the app has opened, if it is a saved function or could hold its inputs.
  // Throws if a function cannot be verified.
  void offer(const std::string& path);
  // Takes the results of a run that has ended. Call it between frames.
  void collect();
  [[nodiscard]] bool isBusy() const { return running_.valid(); }

 private:
  void openFunction(const std::string& path);
  void showCapture(std::string bytes);
  void start();
  void draw(ui::Rect area);
  void drawToolbar(ui::Rect row);
  void drawResults(ui::Rect area);
  void drawDetail(ui::Rect area);

  App* app_;
  void (*wake_)();
  std::string fileName_;
  std::string name_;
  std::string function_;
  // Or else why there is none.
  std::string wgsl_;
  bool hasWgsl_ = false;
  bool hasOpenSizes_ = false;
  std::vector<std::string> files_;

  // Random inputs, then each file, then all of them.
  int source_ = 0;
  int size_ = 0;
  std::future<Trial> running_;
  std::optional<Trial> trial_;

  ui::ListState list_{.selected = 0};
  // A position in a result's `elements`, or the one after them for the WGSL.
  int tab_ = 1;
  const Elements* viewed_ = nullptr;
  std::optional<TensorView> view_;
  float listShare_ = 0.42F;
};

}  // namespace treejit::inspector
