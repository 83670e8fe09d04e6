// The whole inspector, but for its window: what is open, and the bars around the panels.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "panels/compare_panel.h"
#include "panels/functions_panel.h"
#include "panels/graph_panel.h"
#include "panels/structure_panel.h"
#include "panels/timeline_panel.h"

namespace treejit::inspector {

class App {
 public:
  // The numbering is shared with JavaScript.
  enum class Panel : uint8_t { Structure, Compare, Functions, Graph, Timeline, Run };

  // Adds a file's values, in place of any of the same names, and turns to them; a capture also
  // replaces the activity. A file that cannot be read changes nothing, and gets a message.
  void open(const std::shared_ptr<const ByteSource>& source, std::string_view name);
  // Takes a running program's activity, as JSON. It is ignored once a capture file is open.
  void update(std::string_view activity);
  // Shows the values of a running program, given as a capture, in place of all others. Returns
  // whether that closed a capture file, so that the next update has to repeat every program.
  bool replaceValues(const std::shared_ptr<const ByteSource>& source);
  void reportProblem(std::string title, std::string message);
  void show(Panel panel) { panel_ = static_cast<int>(panel); }
  [[nodiscard]] Panel shown() const { return static_cast<Panel>(panel_); }

  // Call between ImGui's NewFrame and Render.
  void frame();

  // The platform's commands. Each has a button if it is set.
  std::function<void()> chooseFile;
  std::function<void()> saveCapture;
  std::function<void()> close;
  // The last panel, which is there once this is set.
  std::function<void(ui::Rect area)> drawRun;

 private:
  void attempt(const std::string& title, const std::function<void()>& work);
  void addValues(std::vector<capture::Value> values);
  void drawTopBar(ui::Rect bar);
  void drawStatusBar(ui::Rect bar) const;
  void drawProblem(ui::Rect& area);
  void drawPanel(ui::Rect area);

  Values values_;
  History history_;
  bool isLive_ = false;
  std::string captureName_;
  std::string problemTitle_;
  std::string problem_;

  int panel_ = 0;
  StructurePanel structure_;
  ComparePanel compare_;
  FunctionsPanel functions_;
  GraphPanel graph_;
  TimelinePanel timeline_;
};

}  // namespace treejit::inspector
