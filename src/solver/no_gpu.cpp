#include "solver/lines.hpp"
#include "solver/multigrid/equation.hpp"

namespace sundog::detail::inline solver {

// No field can be made on a GPU, so none of these is reached.
const Operations& gpu_operations(NumberType /*number*/) { fail("Multigrid: built without CUDA"); }

const EquationOperations& gpu_equation_operations(NumberType /*user*/, NumberType /*cycles*/) {
  fail("Multigrid: built without CUDA");
}

void solve_lines_on_gpu(const LineJob& /*job*/, std::byte* /*scratch*/) {
  fail("solve_tridiagonal: built without CUDA");
}

}  // namespace sundog::detail::inline solver
