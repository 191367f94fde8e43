// An MPI program that uses Sundog on the side. It has its own main, since it owns MPI.

#include <numeric>
#include <vector>

#include <gtest/gtest.h>

#include <sundog/mpi.hpp>

#include "support/errors.hpp"

namespace sundog::test {
namespace {

int rank_in(MPI_Comm communicator) {
  int rank = 0;
  MPI_Comm_rank(communicator, &rank);
  return rank;
}

void shift_ranks(const Pe& pe) {
  const auto data = pe.allocate<int>(1);
  pe.put(data, 0, pe.rank(), (pe.rank() + 1) % pe.size());
  pe.barrier();
  EXPECT_EQ(data.view()(0), (pe.rank() + pe.size() - 1) % pe.size());
}

TEST(Attach, KeepsTheRanksOfAnyCommunicatorWhichMayThenBeFreed) {
  const int rank = rank_in(MPI_COMM_WORLD);
  for (int repeat = 0; repeat < 3; ++repeat) {
    MPI_Comm reversed = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? 0 : 1, -rank, &reversed);
    const Pe pe = Pe::attach(reversed);
    EXPECT_EQ(pe.rank(), rank_in(reversed));
    MPI_Comm_free(&reversed);
    shift_ranks(pe);
  }
  EXPECT_TRUE(fails_with([] { Pe::attach(MPI_COMM_NULL); }, {"MPI_COMM_NULL"}));
}

TEST(Attach, LeavesAWildcardReceiveAlone) {
  int value = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  const Pe pe = Pe::attach(MPI_COMM_WORLD);
  shift_ranks(pe);
  const int sent = 77;
  MPI_Send(&sent, 1, MPI_INT, (pe.rank() + 1) % pe.size(), 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(value, 77);
}

TEST(Attach, ProgressesTheCallersMessagesWhileItWaits) {
  const Pe pe = Pe::attach(MPI_COMM_WORLD);
  std::vector<int> buffer(1 << 20);
  const int count = static_cast<int>(buffer.size());
  MPI_Request request = MPI_REQUEST_NULL;
  // PE 0's send can end only if PE 1's MPI works while that PE is in the barrier.
  if (pe.rank() == 1) MPI_Irecv(buffer.data(), count, MPI_INT, 0, 5, MPI_COMM_WORLD, &request);
  if (pe.rank() == 0) {
    std::iota(buffer.begin(), buffer.end(), 0);
    MPI_Ssend(buffer.data(), count, MPI_INT, 1, 5, MPI_COMM_WORLD);
  }
  pe.barrier();
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(buffer.back(), pe.rank() < 2 ? count - 1 : 0);
}

TEST(Attach, APeThatIsDestroyedReleasesItsWaiters) {
  {
    const Pe pe = Pe::attach(MPI_COMM_WORLD);
    if (pe.rank() != 2) {
      EXPECT_TRUE(fails_with([&] { pe.barrier(); }, {"has returned"}));
    }
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

}  // namespace
}  // namespace sundog::test

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  const int failed = RUN_ALL_TESTS();

  const sundog::Pe survivor = sundog::Pe::attach(MPI_COMM_WORLD);
  const auto data = survivor.allocate<int>(1);
  survivor.put(data, 0, 1, 0);
  MPI_Finalize();
  const bool ended = sundog::test::fails_with([&] { survivor.barrier(); }, {"has ended"});
  return failed != 0 || !ended ? 1 : 0;
}
