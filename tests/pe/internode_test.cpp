// The choice between NVSHMEM and staged MPI. None of this needs a GPU.

#include <gtest/gtest.h>

#include "pe/mock_root.hpp"
#include "pe/transport/nvshmem/choice.hpp"
#include "support/errors.hpp"
#include "support/routes.hpp"
#include "support/setting.hpp"

namespace sundog::test {
namespace {

using detail::GpuTransport;
using detail::nvshmem_obstacle;

constexpr std::string_view port = "infiniband/mlx5_0/ports/1/state";

/// Why staged MPI is chosen; a test fails if NVSHMEM is.
std::string why_staged(const Pe& pe, const MockRoot& sys_class,
                       GpuTransport wish = GpuTransport::automatic, bool gpus_are_shared = false) {
  const auto choice = detail::choose_internode_route(pe, detail::Call("choice"), wish,
                                                     gpus_are_shared, sys_class.path());
  EXPECT_EQ(choice.nvshmem, nullptr);
  return choice.reason;
}

TEST(Internode, NvshmemNeedsAnActivePortThatItsPlugInCanUse) {
  const MockRoot sys_class;
  const auto obstacle_with = [&](const char* transport) {
    const Setting setting("NVSHMEM_REMOTE_TRANSPORT", transport);
    return nvshmem_obstacle(sys_class.path());
  };
  sys_class.write(port, "1: DOWN");
  EXPECT_EQ(obstacle_with("ibrc"), "no InfiniBand, RoCE or Slingshot port is active");
  sys_class.write("cxi/cxi0/dev", "");
  EXPECT_EQ(obstacle_with("ibrc"), "Slingshot needs NVSHMEM_REMOTE_TRANSPORT=libfabric");
  EXPECT_EQ(obstacle_with("LibFabric"), "");
  sys_class.write(port, "4: ACTIVE");
  EXPECT_EQ(obstacle_with("ibrc"), "");
  EXPECT_EQ(obstacle_with("none"), "NVSHMEM_REMOTE_TRANSPORT is none");
}

TEST(Internode, OnePeWithoutANetworkDecidesForAll) {
  if (!built_with_nvshmem()) GTEST_SKIP() << "built without NVSHMEM";
  const Setting transport("NVSHMEM_REMOTE_TRANSPORT", "ibrc");
  on_pes(3, [](Pe& pe) {
    const MockRoot sys_class;
    sys_class.write(port, pe.rank() == 2 ? "1: DOWN" : "4: ACTIVE");
    EXPECT_EQ(why_staged(pe, sys_class),
              "at PE 2, no InfiniBand, RoCE or Slingshot port is active");
    EXPECT_EQ(why_staged(pe, sys_class, GpuTransport::automatic, true), "some PEs share a GPU");
    EXPECT_EQ(
        why_staged(pe, sys_class, pe.rank() == 1 ? GpuTransport::staged : GpuTransport::automatic),
        "SUNDOG_GPU_TRANSPORT=staged");
  });
}

// Starts the real library, which has no transport with these settings, with or without a GPU.
TEST(NvshmemWithoutTransport, GivesWayToStagedMpiUnlessItIsRequired) {
  if (!built_with_nvshmem() || !is_launched()) GTEST_SKIP() << "needs NVSHMEM and processes";
  const Setting transport("NVSHMEM_REMOTE_TRANSPORT", "absent");
  const Setting no_p2p("NVSHMEM_DISABLE_P2P", "1");
  const Setting bootstrap("NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME", "lo");
  on_pes(2, [](Pe& pe) {
    const MockRoot sys_class;
    sys_class.write(port, "4: ACTIVE");
    EXPECT_EQ(why_staged(pe, sys_class), "PE 0: NVSHMEM started, but has no transport to some PE");
    EXPECT_TRUE(fails_with([&] { why_staged(pe, sys_class, GpuTransport::nvshmem); },
                           {"NVSHMEM failed to start", "SUNDOG_GPU_TRANSPORT=staged"}));
  });
}

}  // namespace
}  // namespace sundog::test
