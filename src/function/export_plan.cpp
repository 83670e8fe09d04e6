#include "function/export_plan.h"

#include "base/error.h"
#include "compile/plan_memory.h"

namespace treejit {
namespace {

const char* kindName(kernel::Kind kind) {
  switch (kind) {
    case kernel::Kind::Loop: return "Loop";
    case kernel::Kind::Matmul: return "Matmul";
    case kernel::Kind::Scatter: return "Scatter";
    case kernel::Kind::Routine: return "Routine";
    case kernel::Kind::Recurrence: return "Recurrence";
  }
  return "";
}

const char* kindName(StepKind kind) {
  switch (kind) {
    case StepKind::Kernel: return "Kernel";
    case StepKind::Scan: return "Scan";
    case StepKind::While: return "While";
    case StepKind::Branch: return "Branch";
    case StepKind::Host: return "Host";
  }
  return "";
}

// A loop or a branch is shown as a kernel whose text is that of its regions.
void writeKernels(JsonWriter& json, const Plan& plan, Listing listing) {
  json.raw("kernels", "[");
  for (const kernel::Kernel& kernel : plan.kernels) {
    json.raw("", "{").text("kind", kindName(kernel.kind)).text("ir", print(kernel));
    json.text("code", listing != nullptr ? listing(kernel) : "").close("}");
  }
  for (const Step& step : plan.steps) {
    if (step.kind == StepKind::Kernel) continue;
    json.raw("", "{").text("kind", kindName(step.kind)).text("code", "");
    json.text("ir", join(step.regions, "\n", [](const auto& region) { return print(*region); }));
    json.close("}");
  }
  json.close("]").raw("steps", "[");
  int64_t nextCall = std::ssize(plan.kernels);
  for (const Step& step : plan.steps) {
    json.integer("", step.kind == StepKind::Kernel ? step.kernel : nextCall++);
  }
  json.close("]");
}

void writeBuffers(JsonWriter& json, const Plan& plan, std::span<const int64_t> symbols) {
  MemoryLayout layout;
  try {
    layout = planMemory(plan, symbols);
  } catch (const Error&) {
    layout = {};  // The call was too large to run, so it had no buffers.
  }
  json.raw("buffers", "[");
  for (size_t index = plan.inputCount + plan.outputCount; index < layout.bytes.size(); ++index) {
    const PlanBuffer& buffer = plan.buffers[index];
    if (buffer.firstStep < 0 || layout.bytes[index] <= 0) continue;
    json.raw("", "{").text("type", typeText({buffer.dtype, {buffer.count.evaluate(symbols)}}));
    json.integer("offset", layout.offsets[index]).integer("bytes", layout.bytes[index]);
    json.integer("firstStep", buffer.firstStep).integer("lastStep", buffer.lastStep).close("}");
  }
  json.close("]");
}

}  // namespace

void exportPlan(JsonWriter& json, const Plan& plan, std::span<const int64_t> symbols,
                Listing listing) {
  writeKernels(json, plan, listing);
  writeBuffers(json, plan, symbols);
}

}  // namespace treejit
