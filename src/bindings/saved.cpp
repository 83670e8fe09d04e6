// Saving and loading functions, for web/function/saved.ts.
#include "function/saved.h"

#include <emscripten/bind.h>

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bindings/recording.h"
#include "function/registry.h"

namespace treejit::bindings {
namespace {

constinit std::string* lastFile = nullptr;

// Takes the host's trees and the writes. Gives the address and length of the file, which stays
// until `dropSavedFile`.
uintptr_t saveTrace(double id, int number, const std::string& captures) {
  const Function& function = *Registry::global().find(static_cast<int64_t>(id));
  Request request;
  const std::string trees = request.text();
  std::vector<int64_t> writes;
  while (request.hasMore()) writes.push_back(request.longInteger());
  const std::string record =
      encodeRecord(function.options().name, *function.traceNumbered(number), writes, trees);
  lastFile = new std::string(packSavedFile({record, captures}));
  return Reply().add(reinterpret_cast<uintptr_t>(lastFile->data())).add(lastFile->size()).address();
}

void dropSavedFile() { delete std::exchange(lastFile, nullptr); }

// Gives the lengths of the record and the captures, which end the file; the name; the host's trees;
// a list with the spec and the example of each argument; a list of the captures; and the writes.
uintptr_t openSavedFile(const std::string& file) {
  const auto [record, captures] = unpackSavedFile(file);
  const SavedFunction saved = decodeRecord(record, captures.size());
  Reply reply;
  reply.add(record.size()).add(captures.size()).text(saved.name).text(saved.hostTrees);
  reply.add(saved.argumentCount);
  const Leaf* example = saved.examples.leaves.data();
  for (const Leaf& leaf : saved.arguments.leaves) {
    if (leaf.isInput()) reply.spec(leaf.spec).spec(example->spec);
    ++example;
  }
  reply.add(saved.inputs.size() - saved.argumentCount);
  for (const TensorType& type : std::span(saved.inputs).subspan(saved.argumentCount)) {
    reply.type(type);
  }
  reply.add(saved.writes.size());
  for (const int64_t input : saved.writes) reply.add(input);
  return reply.address();
}

// Takes a list of values. Gives the outputs.
uintptr_t inlineRecord(const std::string& record, size_t captureBytes) {
  Recording& recording = innermostRecording();
  Request request;
  return recording.reply(inlineSaved(decodeRecord(record, captureBytes), recording.graph(),
                                     recording.values(request)));
}

}  // namespace

EMSCRIPTEN_BINDINGS(saved) {
  emscripten::function("saveTrace", &saveTrace);
  emscripten::function("dropSavedFile", &dropSavedFile);
  emscripten::function("openSavedFile", &openSavedFile);
  emscripten::function("inlineRecord", &inlineRecord);
}

}  // namespace treejit::bindings
