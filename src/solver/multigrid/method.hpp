#pragma once

#include <memory>

#include "solver/multigrid/equation.hpp"
#include "solver/transfer.hpp"

namespace sundog::detail::inline solver {

/// One call of `solve`: A x = f - mean. The rows of x and f are contiguous.
struct Problem {
  const Owner& x;
  const Owner& f;
  Exchange& ghosts;  ///< of x
  double mean;
  double reference;  ///< the norm of the residual for x = 0
  const Call& call;
};

struct Progress {
  int cycles;
  double norm;  ///< of the true residual
};

/// A way to use cycles on a problem. All calls are collective.
class Method {
 public:
  Method() = default;
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;
  virtual ~Method() = default;

  /// Starts from x as it is, with its ghosts, and returns its residual's norm.
  virtual double start(const Problem& problem) = 0;
  /// Takes at least one cycle. Where rounding doesn't stop it, the norm falls severalfold or meets
  /// the goal.
  virtual Progress improve(const Problem& problem, double goal, int most_cycles) = 0;
};

// The equation must outlive these.

/// Repeats V-cycles, for a constant coefficient.
std::unique_ptr<Method> make_v_cycles(const FieldCore& u, const Equation& a, const Call& call);
/// Preconditions each step by a V-cycle, for a varying coefficient.
std::unique_ptr<Method> make_conjugate_gradients(const FieldCore& u, const Equation& a,
                                                 const Call& call);

}  // namespace sundog::detail::inline solver
