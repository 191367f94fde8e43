// What a process learns from its launcher's variables, and from its control groups.

#include <list>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <sundog/core/macros.hpp>
#include <sundog/pe/launcher.hpp>

#include "pe/mock_root.hpp"
#include "support/errors.hpp"
#include "support/setting.hpp"
#include "view/host_room.hpp"

namespace sundog::test {
namespace {

using detail::CgroupLimits;

/// "<name> <rank> of <processes>", or "alone".
std::string launcher_given(const std::vector<std::pair<const char*, std::string>>& variables) {
  std::list<Setting> settings;
  for (const auto& [name, value] : variables) settings.emplace_back(name, value);
  const std::optional<Launcher> found = launcher();
  return found ? detail::concat(found->name, " ", found->rank, " of ", found->processes) : "alone";
}

TEST(Environment, NamesEachLauncher) {
  EXPECT_EQ(launcher_given({}), "alone");
  EXPECT_EQ(launcher_given({{"OMPI_COMM_WORLD_SIZE", "4"}, {"OMPI_COMM_WORLD_RANK", "2"}}),
            "Open MPI 2 of 4");
  EXPECT_EQ(launcher_given({{"MV2_COMM_WORLD_SIZE", "4"}, {"MV2_COMM_WORLD_RANK", "2"}}),
            "MVAPICH 2 of 4");
  EXPECT_EQ(launcher_given({{"PMI_SIZE", "4"}, {"PMI_RANK", "2"}}), "PMI 2 of 4");
  EXPECT_EQ(launcher_given({{"FLUX_JOB_SIZE", "4"}, {"FLUX_TASK_RANK", "2"}}), "Flux 2 of 4");
  EXPECT_EQ(launcher_given({{"SLURM_STEP_NUM_TASKS", "4"}, {"SLURM_PROCID", "2"}}), "Slurm 2 of 4");
  EXPECT_EQ(launcher_given({{"JSM_NAMESPACE_SIZE", "4"}, {"JSM_NAMESPACE_RANK", "2"}}),
            "jsrun 2 of 4");
}

TEST(Environment, GivesTheLeastCountWhereALauncherTellsNone) {
  EXPECT_EQ(launcher_given({{"PMI_PORT", "a:1"}, {"PMI_ID", "0"}, {"MPI_LOCALNRANKS", "2"}}),
            "Hydra 0 of 2");
  EXPECT_EQ(launcher_given({{"PALS_RANKID", "0"}}), "PALS 0 of 1");
  EXPECT_EQ(launcher_given({{"PALS_RANKID", "6"}, {"PALS_LOCAL_SIZE", "4"}}), "PALS 6 of 7");
  EXPECT_EQ(launcher_given({{"ALPS_APP_PE", "3"}}), "ALPS 3 of 4");
  EXPECT_EQ(launcher_given({{"PMIX_RANK", "1"}}), "PMIx 1 of 2");
}

TEST(Environment, ABatchScriptOrAShellOfSlurmsIsAloneUntilItStartsALauncher) {
  EXPECT_EQ(launcher_given({{"SLURM_NTASKS", "8"}, {"SLURM_PROCID", "0"}}), "alone");
  const Setting shell("SLURM_STEP_NUM_TASKS", "1");
  EXPECT_EQ(launcher_given({{"PMI_SIZE", "1"}, {"PMIX_RANK", "0"}, {"PALS_RANKID", "0"}}), "alone");
  EXPECT_EQ(launcher_given({{"PMI_SIZE", "2"}, {"PMI_RANK", "1"}}), "PMI 1 of 2");
  EXPECT_EQ(launcher_given({{"PMI_PORT", "a:1"}, {"PMI_ID", "1"}}), "Hydra 1 of 2");
}

TEST(Environment, TheSettingOverridesTheGuess) {
  EXPECT_EQ(launcher_given({{"SUNDOG_LAUNCHER", "none"}, {"PMI_SIZE", "4"}}), "alone");
  const auto given = [](const char* value) { return launcher_given({{"SUNDOG_LAUNCHER", value}}); };
  EXPECT_TRUE(fails_with<InputError>([&] { given("srun"); }, {"SUNDOG_LAUNCHER=srun", "auto"}));
  if constexpr (SUNDOG_HAS_MPI) {
    EXPECT_EQ(given("mpi"), "SUNDOG_LAUNCHER=mpi 0 of 1");
  } else {
    EXPECT_TRUE(fails_with<InputError>([&] { given("mpi"); }, {"without MPI"}));
  }
}

TEST(Environment, SeesTheLimitsOfSlurmsJobAndStepInVersion2) {
  const MockRoot root;
  root.write("proc/self/cgroup", "0::/slurm/job/step/task");
  root.write("proc/self/mountinfo", "30 24 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw,nsdelegate");
  root.write("cg/slurm/job/memory.max", "1000");
  root.write("cg/slurm/job/memory.swap.max", "5");
  root.write("cg/slurm/job/memory.stat", "anon 700\nfile 250\nshmem 50");
  root.write("cg/slurm/job/step/memory.max", "600");
  root.write("cg/slurm/job/step/memory.stat", "anon 100\nshmem 0");
  root.write("cg/slurm/job/step/task/memory.max", "max");
  root.write("cg/slurm/other_job/memory.max", "10");
  const CgroupLimits limits(root.path());
  EXPECT_EQ(limits.memory(), 600);
  EXPECT_EQ(limits.swap(), 5);
  EXPECT_EQ(limits.available(), 250);  // another step holds most of the job's memory
}

TEST(Environment, SeesTheLimitOfSlurmsJobInVersion1) {
  const MockRoot root;
  root.write("proc/self/cgroup", "5:cpuset:/elsewhere\n4:hugetlb,memory:/job/task\n0::/");
  root.write("proc/self/mountinfo",
             "39 36 0:35 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"
             "40 36 0:36 / /cg/memory rw - cgroup cgroup rw,hugetlb,memory\n"
             "46 36 0:42 / /cg/unified rw - cgroup2 cgroup2 rw");
  root.write("cg/memory/job/memory.limit_in_bytes", "1000");
  root.write("cg/memory/job/memory.memsw.limit_in_bytes", "1100");
  root.write("cg/memory/job/memory.stat", "rss 0\nshmem 0\ntotal_rss 300\ntotal_shmem 20");
  root.write("cg/memory/job/task/memory.limit_in_bytes", "9223372036854771712");
  const CgroupLimits limits(root.path());
  EXPECT_EQ(limits.memory(), 1000);
  EXPECT_EQ(limits.swap(), 100);
  EXPECT_EQ(limits.available(), 680);
}

TEST(Environment, SeesTheLimitOfAContainerThatMountsOnlyItsOwnGroup) {
  const MockRoot root;
  EXPECT_EQ(CgroupLimits(root.path()).available(), CgroupLimits::unlimited);
  root.write("proc/self/cgroup", "4:memory:/docker/abc");
  root.write("proc/self/mountinfo", "40 36 0:36 /docker/abc /cg ro - cgroup cgroup rw,memory");
  root.write("cg/memory.limit_in_bytes", "1000");
  EXPECT_EQ(CgroupLimits(root.path()).memory(), 1000);
}

}  // namespace
}  // namespace sundog::test
