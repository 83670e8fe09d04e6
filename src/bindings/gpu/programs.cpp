// The WGSL back end, as the module that web/gpu/compiler.ts loads.
#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <string>
#include <vector>

#include "backend/wgsl/program.h"
#include "kernel/plan_words.h"

namespace treejit {
namespace {

using emscripten::val;

template <class Number>
val typedArrayOf(const std::vector<Number>& numbers) {
  return val(emscripten::typed_memory_view(numbers.size(), numbers.data())).call<val>("slice");
}

val sizesOf(const std::vector<int64_t>& sizes) {
  return typedArrayOf(std::vector<double>(sizes.begin(), sizes.end()));
}

wgsl::Program* compile(const val& planWords, const std::string& adapterName, int storageBuffers,
                       double bufferBytes) {
  return new wgsl::Program(
      decodePlan(emscripten::convertJSArrayToNumberVector<uint32_t>(planWords)),
      wgsl::limitsOf(adapterName, storageBuffers, static_cast<int64_t>(bufferBytes)));
}

val shaderAt(const wgsl::Program& program, size_t index) {
  const wgsl::Shader& shader = program.shaders()[index];
  val result = val::object();
  result.set("code", shader.code);
  result.set("readCount", shader.readCount);
  result.set("writeCount", shader.writeCount);
  return result;
}

val deliveriesOf(const wgsl::LaunchList& list) {
  val deliveries = val::array();
  for (const wgsl::Delivery& delivery : list.deliveries) {
    val entry = val::object();
    entry.set("callback", delivery.callback);
    entry.set("offsets", sizesOf(delivery.offsets));
    entry.set("shapes", sizesOf(delivery.shapes));
    deliveries.call<void>("push", entry);
  }
  return deliveries;
}

val launchListAt(const wgsl::Program& program, const val& symbols) {
  const auto sizes = emscripten::convertJSArrayToNumberVector<double>(symbols);
  const wgsl::LaunchList list = program.bind(std::vector<int64_t>(sizes.begin(), sizes.end()));
  std::vector<uint32_t> dispatches;
  for (const wgsl::Dispatch& dispatch : list.dispatches) {
    dispatches.insert(dispatches.end(),
                      {static_cast<uint32_t>(dispatch.shader), dispatch.uniformOffset,
                       dispatch.groupsX, dispatch.groupsY});
    dispatches.insert(dispatches.end(), dispatch.buffers.begin(), dispatch.buffers.end());
  }
  val result = val::object();
  result.set("bufferBytes", sizesOf(list.bufferBytes));
  result.set("uniforms", typedArrayOf(list.uniforms));
  result.set("uniformBindingBytes", list.uniformBindingBytes);
  result.set("dispatches", typedArrayOf(dispatches));
  result.set("mailbox", list.mailbox);
  result.set("deliveries", deliveriesOf(list));
  return result;
}

}  // namespace

EMSCRIPTEN_BINDINGS(gpu) {
  emscripten::class_<wgsl::Program>("Program")
      .constructor(&compile, emscripten::allow_raw_pointers())
      .function("shader", &shaderAt)
      .function("bind", &launchListAt);
}

}  // namespace treejit
