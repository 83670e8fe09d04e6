// Runs a block program over its loop nest.
#pragma once

#include <cstddef>

#include "backend/cpu/block_program.h"
#include "backend/cpu/positions.h"

namespace treejit::cpu {

// The box spans each reduce axis whole. layout.h gives the size of the scratch.
void runBlocks(const BlockProgram& program, const kernel::Word* arguments, const Box& box,
               std::byte* scratch);

}  // namespace treejit::cpu
