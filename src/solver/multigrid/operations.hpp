#pragma once

#include <cmath>
#include <span>

#include <sundog/exec/reducers.hpp>
#include <sundog/stencil/detail/stage.hpp>

#include "grid/traffic.hpp"

namespace sundog::detail::inline solver {

/// A level's A, where A u = shift * u - div(coefficient * grad u). With a constant coefficient, the
/// faces across an axis conduct as its weight says. With a varying one they have fields of
/// conductances, but on the finest level the weight over the mean resistivity of their two cells.
struct Operator {
  bool varies() const { return !faces.empty() || resistivity.get() != nullptr; }

  double shift = 0;
  double weights[3] = {};
  double shares[3] = {};     ///< see LevelAxis
  std::vector<Owner> faces;  ///< of the field's own axes
  Owner resistivity;
};

inline constexpr int most_smoothing_steps = 12;

/// Makes keep * u + gain * (load * f - mean - A u), with `gain` over A's diagonal for `jacobi`.
struct Relaxation {
  double keep = 1;
  double gain = 1;
  double load = 1;
  double mean = 0;
  bool jacobi = false;
};

/// The cells along one axis of a level, in units of its spacing.
struct CellRow {
  int extent = 1;
  bool periodic = false;
  double last_width = 1;

  /// Between the centres of the two cells at a face, of which one may be the other's image.
  SUNDOG_INLINE double distance_across(int face) const {
    const bool last_before = face == extent || (face == 0 && (periodic || extent == 1));
    const bool last_after = face >= extent - 1;
    return ((last_before ? last_width : 1) + (last_after ? last_width : 1)) / 2;
  }
};

/// How the cells along one axis of two levels cover each other.
struct AxisCover {
  CellRow fine;
  CellRow coarse;
  bool nested = true;  ///< see LevelAxes::coarser
};
using Cover = std::array<AxisCover, 3>;

/// All that cycles compute, for one type of number on one kind of hardware. Fields have contiguous
/// rows. Only the reductions, and what says so, are collective.
class Operations {
 public:
  virtual SharedStage relaxation(const Owner& out, const Owner& u, const Owner& f,
                                 const Operator& a, const Relaxation& how,
                                 SourceLine where) const = 0;
  /// Takes u through plain steps with these gains, and returns true, where one update that is
  /// iterated is faster than a list of them. Collective.
  virtual bool relax_in_turn(const Owner& u, const Owner& f, const Operator& a,
                             std::span<const double> gains, double mean,
                             SourceLine where) const = 0;
  /// The same as a step of this gain from u = 0.
  virtual void relax_zero(const FieldCore& out, const FieldCore& f, const Operator& a,
                          double gain) const = 0;

  /// The mean of the fine cells that each coarse one covers. `fine` has its ghosts.
  virtual void restrict_to(const FieldCore& coarse, const FieldCore& fine,
                           const Cover& cover) const = 0;
  /// Adds the coarse values: interpolated linearly, unless `piecewise`. `coarse` has its ghosts.
  virtual void correct(const FieldCore& fine, const FieldCore& coarse, const Cover& cover,
                       bool piecewise) const = 0;

  virtual void clear(const FieldCore& out) const = 0;
  /// out = a x + b y + c
  virtual void combine(const FieldCore& out, double a, const FieldCore& x, double b,
                       const FieldCore& y, double c) const = 0;
  // From exact sums.
  virtual double dot(const FieldCore& x, const FieldCore& y, const Call& call) const = 0;
  virtual double mean(const FieldCore& x, const Call& call) const = 0;
  double norm(const FieldCore& x, const Call& call) const { return std::sqrt(dot(x, x, call)); }
  /// What isn't finite counts as -1.
  virtual Extremes<double> extremes(const FieldCore& x, const Call& call) const = 0;

  /// The conductances across an axis of an operator that has a resistivity.
  virtual void set_faces(const FieldCore& faces, const Operator& a, int axis) const = 0;
  /// Of a nested level, from those of the one before, which have their ghosts.
  virtual void coarsen_faces(const FieldCore& coarse, const FieldCore& fine, int axis,
                             const Cover& cover) const = 0;

 protected:
  ~Operations() = default;
};

/// For float32 or float64.
const Operations& host_operations(NumberType number);
const Operations& gpu_operations(NumberType number);

inline const Operations& operations_for(const FieldSpec& fields) {
  return runs_on_gpu(fields.kind) ? gpu_operations(fields.cell.number)
                                  : host_operations(fields.cell.number);
}

}  // namespace sundog::detail::inline solver
