// The processes of an MPI job. It is in the target treejit::ranks, which defines
// TREEJIT_HAS_MPI. Started without mpiexec, a process is the only rank.
#pragma once

#include <cstdint>

#include "native/files.h"
#include "native/tree.h"

namespace treejit::native {

// Make one, once. Every rank calls `sum`, `concat` and `barrier` in the same order.
class Ranks {
 public:
  // Starts MPI unless the program has, and then also ends it. The ranks of one host share its
  // processors: this lowers the thread count to that share.
  Ranks();
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  // An exception that leaves its scope ends the whole job at exit, so that no rank waits forever.
  ~Ranks();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int count() const { return count_; }

  // This rank's part of so many rows. The first ranks get one more where they do not divide.
  [[nodiscard]] Rows rowsOf(int64_t total) const;
  // That part of each tensor, along axis 0. Their lengths must be equal.
  [[nodiscard]] Tree shard(const Tree& tree) const;

  // Every rank gets the result. Trees that differ between ranks are an error on all of them.
  [[nodiscard]] Tree sum(const Tree& tree) const;
  // Along axis 0, in the order of the ranks.
  [[nodiscard]] Tree concat(const Tree& tree) const;
  // Returns once every rank has called it.
  void barrier() const;

 private:
  int rank_ = 0;
  int count_ = 1;
  bool ownsMpi_ = false;
};

}  // namespace treejit::native
