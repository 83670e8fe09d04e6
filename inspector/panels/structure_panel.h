// A value's tree, beside the selected node.
#pragma once

#include <optional>
#include <string>

#include "model/tree_rows.h"
#include "panels/tensor_view.h"
#include "panels/values.h"

namespace treejit::inspector {

class StructurePanel {
 public:
  void show(int value) { value_ = value; }
  void draw(ui::Rect area, const Values& values);

 private:
  void open(const std::shared_ptr<const Outline>& value);
  void drawSearch(ui::Rect row);
  void drawTree(ui::Rect area);
  void foldWithKeys();
  void drawSelected(ui::Rect area);
  void loadSelected();

  int value_ = 0;
  std::shared_ptr<const Outline> opened_;
  std::optional<TreeRows> tree_;
  std::string query_;
  ui::ListState list_;
  NodeId selected_ = 0;
  float treeShare_ = 0.48F;

  // Of the node `loaded_`: its elements, or why they cannot be read.
  NodeId loaded_ = noNode;
  std::optional<TensorView> tensor_;
  std::string problem_;
};

}  // namespace treejit::inspector
