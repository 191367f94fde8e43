#include "cli/solve/solvers.hpp"

namespace sundog::cli {

template std::unique_ptr<Solver> make_solver<HostSpace>(const Team&, const Problem&,
                                                        const std::vector<std::int64_t>&);

}  // namespace sundog::cli
