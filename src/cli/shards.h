// treejit-run --shard: which part each rank reads, and how their results come together.
#pragma once

#include <span>

#include "cli/options.h"
#include "native/loaded.h"
#include "native/ranks.h"

namespace treejit::cli {

native::Tree readShard(const native::Ranks& ranks, const native::LoadedFunction& function,
                       std::span<const native::DataFile> files, const Options& options);

native::Tree combineShards(const native::Ranks& ranks, const native::LoadedFunction& function,
                           const native::Tree& results, const Options& options);

}  // namespace treejit::cli
