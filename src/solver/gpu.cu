#include "solver/lines.hpp"
#include "solver/multigrid/typed_equation.hpp"
#include "solver/multigrid/typed_operations.hpp"

namespace sundog::detail::inline solver {
namespace {

struct OneLane {
  template <class F>
  SUNDOG_INLINE void operator()(const F& f) const {
    f(0);
  }
};

/// A thread solves the line that starts at its point.
template <class T>
struct SolveLine {
  SUNDOG_INLINE void operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    const auto lanes = [&](const Cells& cells) {
      return Lanes<T>{reinterpret_cast<T*>(cells.at({i, j, k})),
                      cells.strides[job.axis] / std::int64_t{sizeof(T)}};
    };
    T numbers[3];
    Lanes<T> diagonals[3];
    for (int d = 0; d < 3; ++d) {
      numbers[d] = static_cast<T>(job.numbers[d]);
      diagonals[d] =
          job.diagonals[d].data != nullptr ? lanes(job.diagonals[d]) : Lanes<T>{&numbers[d], 0};
    }
    const Thomas<T, OneLane> thomas{lanes(job.u), diagonals[0], diagonals[1],
                                    diagonals[2], lanes(ratio), lanes(column)};
    thomas.solve(job.u.box.extent(job.axis), job.periodic);
  }

  LineJob job;
  Cells ratio;
  Cells column;
};

template <class T>
void solve_on_gpu(const LineJob& job, std::byte* scratch) {
  Box<3> starts(job.u.box.low, job.u.box.high, Fastest::last);
  starts.high[job.axis] = starts.low[job.axis] + 1;
  // In the scratch, neighbouring lines lie side by side.
  Cells ratio = Cells::packed(scratch, starts, sizeof(T));
  ratio.strides[job.axis] = starts.size() * std::int64_t{sizeof(T)};
  Cells column = ratio;
  column.data += job.u.box.size() * std::int64_t{sizeof(T)};
  parallel_for(Cuda{}, "solve_tridiagonal", starts, SolveLine<T>{job, ratio, column});
}

}  // namespace

const Operations& gpu_operations(NumberType number) { return operations_in<CudaSpace>(number); }

const EquationOperations& gpu_equation_operations(NumberType user, NumberType cycles) {
  return equation_operations_on<Cuda>(user, cycles);
}

void solve_lines_on_gpu(const LineJob& job, std::byte* scratch) {
  job.number == NumberType::float32 ? solve_on_gpu<float>(job, scratch)
                                    : solve_on_gpu<double>(job, scratch);
}

}  // namespace sundog::detail::inline solver
