#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <sundog/pe.hpp>

#include "bench/solvers/arrays.hpp"

// The solvers on Sundog, one to a file. They are written as the manual suggests, and must stay so:
// no pragma, attribute or rewriting for speed. Making them fast is the library's job.
namespace sundog::bench::solvers {

/// A solver with its fields, on a square or a cube of `n` cells a side.
struct Program {
  std::vector<Array> variables;
  /// Takes an even number of steps.
  std::function<void(int steps)> advance;
  /// The norm of the last step's change, if the program takes one.
  std::function<double()> norm = nullptr;
};

/// How a program takes the stages of a step.
enum class Form { applies, list };

Program heat2d(Space, Pe& pe, std::int64_t n);
Program heat2d_with_norms(Space, Pe& pe, std::int64_t n);
Program heat2d_step_by_step(Space, Pe& pe, std::int64_t n);
Program heat3d(Space, Pe& pe, std::int64_t n);
Program wave3d_by_iterate(Space, Pe& pe, std::int64_t n);
Program wave3d_by_apply(Space, Pe& pe, std::int64_t n);
Program fdtd3d(Space, Pe& pe, std::int64_t n);
Program fdtd3d_by_stages(Space, Pe& pe, std::int64_t n);
Program fdtd2d(Space, Pe& pe, std::int64_t n);
Program fdtd2d_by_stages(Space, Pe& pe, std::int64_t n);
Program rk4(Space, Pe& pe, std::int64_t n);
Program rk4_by_stages(Space, Pe& pe, std::int64_t n);
Program euler2d(Space, Pe& pe, std::int64_t n);
Program euler2d_with_cases(Space, Pe& pe, std::int64_t n);
Program euler2d_fluxes(Space, Pe& pe, std::int64_t n);
Program euler2d_fluxes_by_stages(Space, Pe& pe, std::int64_t n);
Program lbm3d(Space, Pe& pe, std::int64_t n);

Program hllc_in_cells(HostSpace, Pe& pe, std::int64_t n);
Program hllc_in_fields(HostSpace, Pe& pe, std::int64_t n);
Program porous_d2q9(HostSpace, Pe& pe, std::int64_t n);
Program porous_d3q19(HostSpace, Pe& pe, std::int64_t n);
Program yee(HostSpace, Pe& pe, std::int64_t n);
Program yee_by_stages(HostSpace, Pe& pe, std::int64_t n);

}  // namespace sundog::bench::solvers
