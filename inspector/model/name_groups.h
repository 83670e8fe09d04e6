// An archive is one flat list of names such as "layers.0.w" or "layers/0/w". This folds it into a
// tree, whose keys are consecutive parts of those names: "layers.", "0." and "w".
#pragma once

#include <memory>

#include "formats/outline.h"

namespace treejit::inspector {

// Gives any other value back as it is. A part that would have a single child is joined to it.
std::shared_ptr<const Outline> groupedByName(const std::shared_ptr<const Outline>& outline);

}  // namespace treejit::inspector
