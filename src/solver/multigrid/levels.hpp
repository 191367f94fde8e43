#pragma once

#include <memory>
#include <vector>

#include "solver/multigrid/equation.hpp"
#include "solver/transfer.hpp"

namespace sundog::detail::inline solver {

/// One grid of the hierarchy. Smoothing goes to and fro between `u` and `r`, and leaves the
/// residual in `r`.
struct Level {
  LevelAxes axes;
  Owner grid;
  Operator a;
  Owner u, f, r;
  double first_gain = 0;            ///< of the step from zero
  std::vector<SharedStage> before;  ///< the other steps before the correction, and the residual
  std::vector<SharedStage> after;

  // Towards the level before. Small levels move to fewer PEs, and then keep an f and a u whose
  // blocks still line up with that level's.
  Cover cover;
  Owner aligned_u, aligned_f;
  std::unique_ptr<Exchange> finer_residual_ghosts;
  std::unique_ptr<Exchange> gather;  ///< null unless the level has moved
  std::unique_ptr<Exchange> spread;  ///< fills `aligned_u`, with its ghosts, with the correction
};

/// The levels of a V-cycle. All calls are collective, and the equation must outlive this.
///
/// With a constant coefficient every level has cells of one width and the same stencil, and
/// corrections are interpolated linearly. Unless the cycles have a narrower type than the user's,
/// the finest level then has only `r`, with the user's walls. A varying coefficient may jump, so
/// its levels are nested, with the means of the faces' conductances, and corrections are piecewise
/// constant. That cycle is symmetric.
class Hierarchy {
 public:
  Hierarchy(const FieldCore& u, const Equation& a, const Call& call);

  const Operations& operations() const { return operations_; }
  const Level& finest() const { return levels_.front(); }

  /// A field on the finest grid whose walls are those of corrections.
  Owner new_vector(std::string_view label) const {
    return new_field(label, finest(), finest().grid, 1);
  }
  /// Those of smoothing that damps by this factor.
  std::vector<double> gains(const Level& level, double damping) const;
  /// The steps with these gains, from u through `r` and back.
  std::vector<SharedStage> smoothing(const Level& level, const Owner& u, const Owner& f,
                                     std::span<const double> gains, double mean = 0) const;
  SharedStage residual(const Level& level, const Owner& out, const Owner& u, const Owner& f,
                       double mean = 0) const;
  void run(const std::vector<SharedStage>& stages) const;

  /// Adds to `u` the correction for that level's `r`.
  void correct(std::size_t level, const FieldCore& u) const;
  /// Gives a level's u for its f, from a guess of zero.
  void cycle(std::size_t level) const;

 private:
  bool varies() const { return equation_.varies(); }
  Owner new_field(std::string_view label, const Level& level, const Owner& grid, int halo) const;
  Owner new_faces(const Owner& grid, int axis) const;
  void set_operator(Level& level) const;
  Owner faces_with_ghosts(const Level& level, int axis, const Call& call) const;
  void plan_cycle(Level& level) const;
  SharedStage sharpening(const Level& level, const PerAxis<int, 3>& factors) const;
  void add_coarser_level(const Call& call);

  const Operations& operations_;
  const Equation& equation_;
  SourceLine where_ = nowhere;
  std::vector<Level> levels_;
};

}  // namespace sundog::detail::inline solver
