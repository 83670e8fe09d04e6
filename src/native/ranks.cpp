#include "native/ranks.h"

// Only MPI's C interface is used.
#define MPICH_SKIP_MPICXX
#define OMPI_SKIP_MPICXX
#include <mpi.h>

#include <algorithm>
#include <array>
#include <exception>
#include <numeric>
#include <optional>
#include <thread>
#include <vector>

#include "base/error.h"
#include "base/hash.h"
#include "nest/path.h"
#include "nest/serialize.h"
#include "runtime/native/thread_pool.h"

// MPI's own errors end the job, which is its default, so no return code is checked.
namespace treejit::native {
namespace {

// Of a complex number's parts.
MPI_Datatype summedType(DType dtype) {
  switch (realPartOf(dtype)) {
    case DType::Int32: return MPI_INT32_T;
    case DType::UInt32: return MPI_UINT32_T;
    case DType::Int64: return MPI_INT64_T;
    case DType::Float32: return MPI_FLOAT;
    case DType::Float64: return MPI_DOUBLE;
    default:
      fail(ErrorKind::DType, "ranks cannot sum ", dtypeName(dtype),
           ". Convert it to int32 or float32 first.");
  }
}

void requireAlike(const Tree& tree, bool lengthsMayDiffer) {
  const Signature signature = tree.signature();
  std::string text = encodeStructure(signature.structure);
  for (Leaf leaf : signature.leaves) {
    if (leaf.spec.shape && lengthsMayDiffer && !leaf.spec.shape->empty())
      leaf.spec.shape->front() = {};
    text += cat(leaf.text, leaf.spec.text());
  }
  Hasher hasher;
  for (const char byte : text) hasher.add(byte);
  // The largest of these are opposites only if all hashes are equal.
  const auto hash = static_cast<int64_t>(hasher.value() >> 1U);
  std::array extremes{hash, -hash};
  MPI_Allreduce(MPI_IN_PLACE, extremes.data(), 2, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
  if (extremes[0] == -extremes[1]) return;
  fail(ErrorKind::Structure,
       "the ranks gave trees that differ in their keys, static values, dtypes "
       "or shapes. This one has ",
       structureText(signature.structure), " with ",
       join(signature.leaves, ", ", [](const Leaf& leaf) { return leaf.describe(); }), ".");
}

int processorsForEachRank() {
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  int neighbours = 1;
  MPI_Comm_size(host, &neighbours);
  MPI_Comm_free(&host);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()) / neighbours);
}

int64_t lengthOf(const Tensor& tensor) {
  if (!tensor.shape().empty()) return tensor.shape()[0];
  fail(ErrorKind::Shape, "a scalar has no axis 0 to shard or concatenate along. Pass it apart.");
}

}  // namespace

Ranks::Ranks() {
  int hasEnded = 0;
  MPI_Finalized(&hasEnded);
  if (hasEnded != 0)
    fail(ErrorKind::Device, "MPI cannot start again. Keep one Ranks for the whole program.");
  int hasStarted = 0;
  MPI_Initialized(&hasStarted);
  ownsMpi_ = hasStarted == 0;
  int level = 0;
  if (ownsMpi_) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &count_);
  setThreadCount(std::min(threadCount(), processorsForEachRank()));
}

Ranks::~Ranks() {
  // Finalizing waits for the others. The launcher ends them all when one exits without it.
  if (ownsMpi_ && std::uncaught_exceptions() == 0) MPI_Finalize();
}

Rows Ranks::rowsOf(int64_t total) const {
  const auto startOf = [&](int64_t rank) {
    return (rank * (total / count_)) + std::min(rank, total % count_);
  };
  return {startOf(rank_), startOf(rank_ + 1)};
}

Tree Ranks::shard(const Tree& tree) const {
  std::optional<int64_t> length;
  const auto cut = [&](const Tree& leaf) {
    const Tensor tensor = leaf.tensor();
    if (length.value_or(lengthOf(tensor)) != lengthOf(tensor)) {
      fail(ErrorKind::Shape, "shard: one tensor has ", length.value_or(0), " rows and another ",
           lengthOf(tensor), ". Shard them apart.");
    }
    const auto [begin, end] = rowsOf(length.emplace(lengthOf(tensor)));
    return tensor.rows(begin, end);
  };
  return map(cut, tree);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): MPI runs while the object lives.
Tree Ranks::sum(const Tree& tree) const {
  requireAlike(tree, false);
  const auto add = [](const Tree& leaf) {
    const Tensor own = leaf.tensor();
    const auto count = static_cast<int>(own.size() * (isComplex(own.dtype()) ? 2 : 1));
    return Tensor(own.dtype(), own.shape(), [&](std::span<std::byte> out) {
      MPI_Allreduce(own.bytes().data(), out.data(), count, summedType(own.dtype()), MPI_SUM,
                    MPI_COMM_WORLD);
    });
  };
  return map(add, tree);
}

Tree Ranks::concat(const Tree& tree) const {
  requireAlike(tree, true);
  const auto gather = [&](const Tree& leaf) {
    const Tensor own = leaf.tensor();
    Sizes shape = own.shape();
    const int64_t length = lengthOf(own);
    MPI_Allreduce(&length, shape.data(), 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    // A tensor's bytes can be counted with an int.
    return Tensor(own.dtype(), shape, [&](std::span<std::byte> out) {
      const auto bytes = static_cast<int>(own.bytes().size());
      std::vector<int> counts(count_);
      std::vector<int> starts(count_);
      MPI_Allgather(&bytes, 1, MPI_INT, counts.data(), 1, MPI_INT, MPI_COMM_WORLD);
      std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
      MPI_Allgatherv(own.bytes().data(), bytes, MPI_BYTE, out.data(), counts.data(), starts.data(),
                     MPI_BYTE, MPI_COMM_WORLD);
    });
  };
  return map(gather, tree);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): as for `sum`.
void Ranks::barrier() const { MPI_Barrier(MPI_COMM_WORLD); }

}  // namespace treejit::native
