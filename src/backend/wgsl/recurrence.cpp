// One invocation runs the whole loop, with its state in variables.
#include <array>

#include "backend/wgsl/body_writer.h"
#include "backend/wgsl/launchers.h"

namespace treejit::wgsl {

Launcher compileRecurrence(const kernel::Kernel& kernel, Library& library) {
  ShaderWriter shader(slotsOf(kernel), {"turns"}, kernel.parameterCount);
  BodyWriter body(kernel, shader);
  std::string main = "let i0 = 0u;\n";
  for (const kernel::Stage& stage : body.schedule().stages) {
    std::vector<kernel::ValueId> roots = body.operandsOf(stage.stores);
    std::string goesOn = "i1 < u.turns";
    std::string turn;
    std::string end;
    for (const int store : stage.stores) end += body.store(store);
    for (const kernel::ValueId state : stage.reductions) {
      const kernel::Instruction& recur = kernel.body[state];
      const kernel::ValueId carry = recur.operands[0];
      const kernel::ValueId initial = kernel.body[carry].operands[0];
      main += body.computeOutsideRow({&initial, 1});
      main += cat("var ", nameOf(state), " = ", nameOf(initial), ";\n");
      turn += cat("let ", nameOf(carry), " = ", nameOf(state), ";\n");
      end += cat(nameOf(state), " = ", nameOf(recur.operands[1]), ";\n");
      if (recur.immediate == 1) goesOn = nameOf(state);
      roots.push_back(recur.operands[1]);
      body.assume(carry);
      body.assume(state);
    }
    main += body.computeOutsideRow(roots);
    main += cat("for (var i1 = 0u; ", goesOn, "; i1++) {\n",
                indented(cat(turn, body.computeInRow(roots), end)), "}\n");
  }
  main += body.finalStores();

  return [pass = shader.finish(library, main, 1)](Recorder& recorder, const Call& call) {
    recorder.requireTurns(call.extents[1] + 1);
    recorder.dispatch(pass, call.buffers, 1, std::array{call.extents[1]}, call.parameters);
  };
}

}  // namespace treejit::wgsl
