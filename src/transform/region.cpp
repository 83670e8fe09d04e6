#include "transform/region.h"

#include <algorithm>
#include <utility>

#include "base/hash_index.h"
#include "ops/complex.h"
#include "ops/markers.h"
#include "ops/rules.h"
#include "transform/dependence.h"

namespace treejit {
namespace {

using ops::Values;

// Constants and broadcasts cost nothing where they are used, and memory where they are passed.
bool isFreeToCopy(const Graph& graph, const Node& node) {
  if (node.operands.empty()) return isGenerator(node.primitive->kind);
  return node.primitive->kind == PrimitiveClass::View && !ops::isMarker(node) &&
         node.primitive->view(graph, node) &&
         exactQuotient(elementCount(node.type.shape),
                       elementCount(graph[node.operands[0]].type.shape));
}

std::shared_ptr<Graph> emptyRegion(const Graph& outer) {
  auto region = std::make_shared<Graph>(outer.sharedSymbols());
  region->defaultFloat = outer.defaultFloat;
  return region;
}

std::shared_ptr<const Graph> withoutEffects(const Graph& region) {
  const std::shared_ptr<Graph> copy = emptyRegion(region);
  Values inputs;
  for (const NodeId input : region.inputs()) inputs.push_back(copy->addInput(region[input].type));
  for (const Value& output : inlineRegion(*copy, region, inputs, Effects::Drop)) {
    copy->outputs.push_back(output.id);
  }
  return copy;
}

}  // namespace

Regions extractRegions(Graph& graph, NodeId begin, bool takesAll, std::span<const Value> parameters,
                       std::span<const Values> outputs) {
  std::vector<uint8_t> belongs(graph.size() - begin);
  const auto isInside = [&](NodeId id) { return id >= begin && belongs[id - begin] != 0; };
  for (const Value& parameter : parameters) belongs[parameter.id - begin] = 1;
  for (NodeId id = begin; id < graph.size(); ++id) {
    const std::vector<NodeId>& operands = graph[id].operands;
    if (takesAll ? !operands.empty() : std::ranges::any_of(operands, isInside))
      belongs[id - begin] = 1;
  }

  // Finds the nodes to copy into each region, and the captures of all of them.
  Regions regions;
  std::vector<NodeId> inputs;
  for (const Value& parameter : parameters) inputs.push_back(parameter.id);
  const auto regionCount = static_cast<int>(outputs.size());
  HashIndex lastSeenIn;
  for (const NodeId input : inputs) lastSeenIn[input] = regionCount;
  std::vector<std::vector<NodeId>> members(outputs.size());
  for (int region = 0; region < regionCount; ++region) {
    std::vector<NodeId> pending;
    for (const Value& output : outputs[region]) pending.push_back(output.id);
    while (!pending.empty()) {
      const NodeId id = pending.back();
      pending.pop_back();
      int& seen = lastSeenIn[id];
      if (seen >= region) continue;
      const Node& node = graph[id];
      // A real factor must stay known as one, or its imaginary 0 would meet infinities.
      if (isInside(id) || isFreeToCopy(graph, node) || ops::isPromotedReal({&graph, id})) {
        seen = region;
        members[region].push_back(id);
        pending.insert(pending.end(), node.operands.begin(), node.operands.end());
      } else {
        seen = regionCount;
        inputs.push_back(id);
        regions.captures.push_back(ops::asReal({&graph, id}));
      }
    }
  }

  for (size_t number = 0; number < outputs.size(); ++number) {
    const std::shared_ptr<Graph> region = emptyRegion(graph);
    HashIndex copies;
    for (size_t index = 0; index < inputs.size(); ++index) {
      const Value& outer = index < parameters.size() ? parameters[index]
                                                     : regions.captures[index - parameters.size()];
      copies[inputs[index]] =
          ops::fromReal(region->addInput(outer.type()), graph[inputs[index]].type.dtype).id;
    }
    std::ranges::sort(members[number]);
    for (const NodeId id : members[number]) {
      Values operands;
      for (const NodeId operand : graph[id].operands)
        operands.push_back({region.get(), copies[operand]});
      copies[id] = ops::rebuild(*region, graph[id], operands).id;
    }
    for (const Value& output : outputs[number]) region->outputs.push_back(copies[output.id]);
    regions.graphs.push_back(region);
  }
  return regions;
}

Values inlineRegion(Graph& graph, const Graph& region, std::span<const Value> arguments,
                    Effects effects) {
  const std::vector<uint8_t> live = liveNodes(region);
  Values copies(region.size());
  for (size_t index = 0; index < arguments.size(); ++index)
    copies[region.inputs()[index]] = arguments[index];
  for (NodeId id = 0; id < region.size(); ++id) {
    if (live[id] == 0 || copies[id]) continue;
    Node node = region[id];
    Values operands;
    for (const NodeId operand : node.operands) operands.push_back(copies[operand]);
    if (effects == Effects::Drop) {
      const bool isHost = node.primitive->kind == PrimitiveClass::Host;
      if (isHost && node.attributes.results.size() > 1) {
        fail(ErrorKind::Trace,
             "a derivative cannot go through a loop or branch that takes from an iterator. Take "
             "the elements outside it.");
      }
      // A print and its one result both stand for the token that it was given.
      if (isHost || (node.primitive->kind == PrimitiveClass::Result &&
                     region[node.operands[0]].primitive->kind == PrimitiveClass::Host)) {
        copies[id] = operands[0];
        continue;
      }
      for (auto& inner : node.attributes.regions) inner = withoutEffects(*inner);
    }
    copies[id] = ops::rebuild(graph, node, operands);
  }
  Values results;
  for (const NodeId output : region.outputs) results.push_back(copies[output]);
  return results;
}

Values substitute(std::span<const Value> outputs, std::span<const Value> from,
                  std::span<const Value> to) {
  if (from.empty()) return {outputs.begin(), outputs.end()};
  Graph& graph = *from[0].graph;
  const Dependence dependence(outputs, from, false);
  Values copies(dependence.count());
  for (size_t index = 0; index < from.size(); ++index)
    copies[dependence.place(from[index].id)] = to[index];
  const auto copyOf = [&](NodeId id) {
    return dependence.has(id) ? copies[dependence.place(id)] : Value{&graph, id};
  };
  for (NodeId id = dependence.begin(); id < dependence.end(); ++id) {
    if (!dependence.has(id) || dependence.isSource(id)) continue;
    Values operands;
    for (const NodeId operand : graph[id].operands) operands.push_back(copyOf(operand));
    copies[dependence.place(id)] = ops::rebuild(graph, graph[id], operands);
  }
  Values results;
  for (const Value& output : outputs) results.push_back(copyOf(output.id));
  return results;
}

}  // namespace treejit
