// The cases of `bench solvers`: their sizes, their random data, and who solves them.

#include "bench/solvers/solvers.hpp"
#include "bench/solvers/timing.hpp"

namespace sundog::bench::solvers {
namespace {

using Cases = std::vector<Case<Space>>;

constexpr bool on_gpu = std::is_same_v<Space, CudaSpace>;

/// Populations within 1% of a fluid at rest. Each pair is a count of velocities and their weight.
std::vector<Noise> near_rest(std::initializer_list<std::pair<int, double>> shells) {
  std::vector<Noise> populations;
  for (const auto& [count, weight] : shells)
    populations.insert(populations.end(), count, {weight, 1.01 * weight});
  return populations;
}

std::vector<Noise> d3q19() { return near_rest({{1, 1.0 / 3}, {6, 1.0 / 18}, {12, 1.0 / 36}}); }

/// Solvers in float, on all cores or on the GPU.
Cases whole_machine_cases(const Options& options) {
  const bool large = on_gpu || OpenMP{}.concurrency() > 4;
  const auto edge = [&](std::int64_t full, std::int64_t on_few_cores, std::int64_t quick) {
    return options.quick ? quick : large ? full : on_few_cores;
  };
  using Names = std::vector<std::string>;
  const Names array_libraries = on_gpu ? Names{"torch", "jax", "sundog"} : Names{"sundog"};
  const Names all_packages = on_gpu ? array_libraries : Names{"devito", "sundog"};
  const Names with_numba = on_gpu ? all_packages : Names{"devito", "numba", "sundog"};
  const Noise unit{0, 1};
  const Noise around_zero{-0.1, 0.1};
  constexpr Number number = Number::float32;
  return {{{"heat2d", 2, edge(16384, 8192, 300), {unit}},
           {{"", on_gpu ? 96 : 64, heat2d},
            {", a norm every step", on_gpu ? 96 : 32, heat2d_with_norms},
            {", one step a call", 8, heat2d_step_by_step}},
           {by_hand::heat2d, number, /*halo=*/1, /*spare_arrays=*/1},
           /*bytes_moved=*/8,
           with_numba},
          {{"heat3d", 3, edge(768, 448, 50), {unit}},
           {{"", 24, heat3d}},
           {by_hand::heat3d, number, 1, 1},
           8,
           all_packages},
          {{"wave3d", 3, edge(512, 384, 40), {unit, unit, {0.05, 0.1}}},
           {{", by iterate", 12, wave3d_by_iterate}, {", by apply", 12, wave3d_by_apply}},
           {by_hand::wave3d, number, 4, 0},
           16,
           all_packages},
          {{"fdtd3d", 3, edge(384, 256, 36), std::vector<Noise>(6, {-1, 1})},
           {{", by apply", 8, fdtd3d}, {", as stages", 16, fdtd3d_by_stages, fdtd3d}},
           {by_hand::fdtd3d, number, 1, 0},
           48,
           all_packages},
          {{"fdtd2d", 2, edge(8192, 4096, 100), std::vector<Noise>(3, {-1, 1})},
           {{", as stages", 32, fdtd2d_by_stages, fdtd2d}},
           {by_hand::fdtd2d, number, 1, 0},
           24},
          {{"rk4", 2, edge(8192, 4096, 100), {unit}},
           {{", as stages", 16, rk4_by_stages, rk4}},
           {by_hand::rk4, number, 1, 3},
           8},
          {{"euler2d", 2, edge(8192, 3072, 100), {{1, 1.1}, around_zero, around_zero, {2.5, 2.75}}},
           {{", by apply", on_gpu ? 4 : 2, euler2d},
            {", by apply, a limiter by cases", on_gpu ? 4 : 2, euler2d_with_cases},
            {", fluxes as stages", 4, euler2d_fluxes_by_stages, euler2d_fluxes}},
           {by_hand::euler2d, number, 2, 4},
           32,
           array_libraries},
          {{"lbm3d", 3, edge(256, 160, 20), d3q19()},
           {{"", 8, lbm3d}},
           {by_hand::lbm3d, number, 1, 19},
           152,
           array_libraries}};
}

#ifndef __CUDACC__

std::vector<Noise> d2q9() { return near_rest({{1, 4.0 / 9}, {4, 1.0 / 9}, {4, 1.0 / 36}}); }

std::vector<Noise> a_tenth_solid(std::vector<Noise> populations) {
  populations.push_back({-0.1, 0.9, /*mask=*/true});
  return populations;
}

/// Solvers in double that show how well an update vectorises.
Cases one_thread_cases(const Options& options) {
  const auto edge = [&](std::int64_t full, std::int64_t quick) {
    return options.quick ? quick : full;
  };
  constexpr Number number = Number::float64;
  const HandLoop<HostSpace> yee_loop{by_hand::yee, number, 1, 0, by_hand::yee_end_points};
  const std::vector<Noise> electromagnetic(6, {-1, 1});
  // The gas is fast enough for some faces to be supersonic, so that every branch of HLLC is taken.
  Cases cases{{{"hllc", 2, edge(2048, 100), {{1, 1.5}, {-2, 2}, {-2, 2}, {4.5, 5.5}}},
               {{", cells of four", 4, hllc_in_cells}, {", four fields", 4, hllc_in_fields}},
               {by_hand::hllc, number, 1, 4}},
              {{"porous D2Q9", 2, edge(2048, 100), a_tenth_solid(d2q9())},
               {{"", 8, porous_d2q9}},
               {by_hand::porous_d2q9, number, 1, 9}},
              {{"porous D3Q19", 3, edge(128, 20), a_tenth_solid(d3q19())},
               {{"", 8, porous_d3q19}},
               {by_hand::porous_d3q19, number, 1, 19}},
              {{"yee", 3, edge(48, 8), electromagnetic},
               {{", by apply", 100, yee}, {", as stages", 100, yee_by_stages, yee}},
               yee_loop},
              {{"yee", 3, edge(128, 24), electromagnetic},
               {{", by apply", 8, yee}, {", as stages", 16, yee_by_stages, yee}},
               yee_loop},
              {{"rk4", 2, edge(128, 20), {{0, 1}}},
               {{", as stages", 400, rk4_by_stages, rk4}},
               {by_hand::rk4, Number::float32, 1, 3}}};
  for (auto& c : cases) c.one_thread = true;
  return cases;
}

#endif

}  // namespace

std::vector<Row> run_cases(Space, const Options& options) {
  Cases cases = whole_machine_cases(options);
#ifndef __CUDACC__
  for (auto& c : one_thread_cases(options)) cases.push_back(std::move(c));
#endif
  return time_cases(std::move(cases), options);
}

}  // namespace sundog::bench::solvers
