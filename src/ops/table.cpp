#include "ops/table.h"

#include "base/error.h"
#include "graph/primitive.h"
#include "ops/call.h"
#include "ops/families.h"

namespace treejit {
namespace {

using namespace ops;

constexpr const Family* families[] = {
    &valuesFamily,        &conversionFamily, &arithmeticFamily,  &powerFamily,
    &comparisonFamily,    &bitwiseFamily,    &roundingFamily,    &exponentialFamily,
    &trigonometricFamily, &specialFamily,    &complexFamily,     &creationFamily,
    &arrangeFamily,       &sliceFamily,      &assembleFamily,    &manipulationFamily,
    &indexingFamily,      &gatherFamily,     &reductionFamily,   &statisticsFamily,
    &runningFamily,       &sortingFamily,    &contractFamily,    &einsumFamily,
    &factorisationFamily, &nnFamily,         &convolutionFamily, &randomFamily,
    &markersFamily,       &callsFamily,
};

}  // namespace

const Op* findOp(std::string_view name) {
  for (const Family* family : families) {
    for (const Op& op : family->ops) {
      if (op.name == name) return &op;
    }
  }
  return nullptr;
}

const Primitive* findPrimitive(std::string_view name) {
  for (const Family* family : families) {
    for (const Primitive* primitive : family->primitives) {
      if (primitive->name == name) return primitive;
    }
  }
  return nullptr;
}

std::vector<Value> applyOp(const Op& op, Graph& graph, std::span<const Argument> arguments) {
  try {
    graph.symbols().setCause(std::string(op.name));
    Call call(op, graph, arguments);
    op.apply(call);
    return std::move(call.results);
  } catch (const Error& error) {
    throw Error(error.kind(), cat(op.name, ": ", error.what()), error.path());
  }
}

}  // namespace treejit
