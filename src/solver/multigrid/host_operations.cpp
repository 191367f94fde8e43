#include "solver/multigrid/typed_equation.hpp"
#include "solver/multigrid/typed_operations.hpp"

namespace sundog::detail::inline solver {

const Operations& host_operations(NumberType number) { return operations_in<HostSpace>(number); }

const EquationOperations& host_equation_operations(NumberType user, NumberType cycles) {
  return equation_operations_on<HostSpace::execution_space>(user, cycles);
}

}  // namespace sundog::detail::inline solver
