#include <unistd.h>

#include <fstream>

#include <gtest/gtest.h>

#include "solver/poisson.hpp"

namespace sundog::test {
namespace {

double resident_bytes() {
  double mapped = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE));
}

TEST(Multigrid, HoldsAtMostFourFields) {
  constexpr bool is_checked = SUNDOG_CHECKED;
  if (is_launched() || is_checked || SUNDOG_DETAIL_SANITIZED) GTEST_SKIP();
  on_pes(1, [](Pe& pe) {
    const detail::CurrentInstance one_thread{OpenMP(1)};  // each has caches of its own
    const Grid<3> grid(pe, {128, 128, 512});
    const Field<double, 3> u("u", grid, {.halo = 1, .boundary = Boundary::value(0)}), f("f", grid);
    deep_copy(f.view(), 1.0);
    for (const bool varies : {false, true}) {
      const double before = resident_bytes();
      const Multigrid solver = varies ? Multigrid(u, f) : Multigrid(u);
      EXPECT_EQ(solver.solve(u, f, {.max_cycles = 1}).cycles, 1);
      const double fields =
          (resident_bytes() - before) / static_cast<double>(sizeof(double) * grid.owned().size());
      EXPECT_TRUE(fields > 1 && fields <= 4) << fields;
    }
  });
}

}  // namespace
}  // namespace sundog::test
