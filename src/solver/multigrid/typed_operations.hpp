#pragma once

#include "solver/multigrid/loop_bodies.hpp"
#include "solver/multigrid/relaxation.hpp"

namespace sundog::detail::inline solver {

/// Only a list of stages takes ghosts that the user has filled through several steps.
inline bool has_untouched_wall(const FieldCore& field) {
  for (int wall = 2 * (3 - field.rank()); wall < 6; ++wall) {
    if (!field.grid().periodic(wall / 2) &&
        field.wall(wall / 2, wall % 2) == BoundaryKind::untouched)
      return true;
  }
  return false;
}

template <class T, class Space>
class TypedOperations final : public Operations {
 public:
  SharedStage relaxation(const Owner& out, const Owner& u, const Owner& f, const Operator& a,
                         const Relaxation& how, SourceLine where) const override {
    const int rank = field_of(u).rank();
    if (rank == 1) return relaxation_stage<T, Space, 1>(out, u, f, a, how, where);
    if (rank == 2) return relaxation_stage<T, Space, 2>(out, u, f, a, how, where);
    return relaxation_stage<T, Space, 3>(out, u, f, a, how, where);
  }

  /// A GPU has an iterated update's levels in registers, and a list's only in shared memory.
  bool relax_in_turn(const Owner& u, const Owner& f, const Operator& a,
                     std::span<const double> gains, double mean, SourceLine where) const override {
    if constexpr (OnHost<Exec>) {
      return false;
    } else {
      if (field_of(u).rank() != 3 || a.varies() || has_untouched_wall(field_of(u))) return false;
      solver::relax_in_turn<T, Space, 3>(u, f, a, gains, mean, where);
      return true;
    }
  }

  void relax_zero(const FieldCore& out, const FieldCore& f, const Operator& a,
                  double gain) const override {
    if (!a.varies()) return combine(out, gain, f, 0, f, 0);
    if (a.faces.empty()) return relax_zero_in_cells(out, f, a, gain);
    OverDiagonal<T> body{Rows<T>(out), Rows<T>(f), number(gain), number(a.shift)};
    for (int axis = 0; axis < 3; ++axis) {
      const int own = axis - 3 + f.rank();
      body.faces[axis] = Rows<T>(field_of(a.faces[std::max(own, 0)]));
      body.steps[axis] = own < 0 ? 0 : axis == 2 ? 1 : body.faces[axis].strides[axis];
      body.shares[axis] = number(a.shares[axis]);
    }
    loop(out.owned(), body);
  }

  void restrict_to(const FieldCore& coarse, const FieldCore& fine,
                   const Cover& cover) const override {
    const auto taps = [&](int axis) {
      const int many = cover[axis].fine.extent;
      const int few = cover[axis].coarse.extent;
      return many == few ? 1 : cover[axis].nested || many == 2 * few ? 2 : 3;
    };
    const auto with = [&]<int... Taps>(std::integer_sequence<int, Taps...>) {
      loop(coarse.owned(), mapped(Restrict<T, Taps...>{Rows<T>(coarse), Rows<T>(fine)}, cover));
    };
    const bool is_flat = taps(0) == 1;
    if (taps(2) == 1) return with(std::integer_sequence<int, 3, 3, 1>{});
    if (std::max({taps(0), taps(1), taps(2)}) == 3)
      return with(std::integer_sequence<int, 3, 3, 3>{});
    is_flat ? with(std::integer_sequence<int, 1, 2, 2>{})
            : with(std::integer_sequence<int, 2, 2, 2>{});
  }

  void correct(const FieldCore& fine, const FieldCore& coarse, const Cover& cover,
               bool piecewise) const override {
    const auto singly = mapped(Correct<T, 2, 1>{Rows<T>(fine), Rows<T>(coarse)}, cover, piecewise);
    const Box<3> box = fine.owned();
    if (box.empty() || cover[2].coarse.extent == cover[2].fine.extent) return loop(box, singly);
    const auto columns = [&](std::int64_t low, std::int64_t high) {
      return Box<3>({box.low[0], box.low[1], low}, {box.high[0], box.high[1], high});
    };
    const std::int64_t first = divide_up(box.low[2], 2);
    const std::int64_t end = box.high[2] / 2;
    loop(columns(box.low[2], 2 * first), singly);
    loop(columns(first, end),
         mapped(Correct<T, 2, 2>{Rows<T>(fine), Rows<T>(coarse)}, cover, piecewise));
    loop(columns(2 * end, box.high[2]), singly);
  }

  void clear(const FieldCore& out) const override { loop(out.owned(), Clear<T>{Rows<T>(out)}); }

  void combine(const FieldCore& out, double a, const FieldCore& x, double b, const FieldCore& y,
               double c) const override {
    loop(out.owned(),
         Combine<T>{Rows<T>(out), Rows<T>(x), Rows<T>(y), number(a), number(b), number(c)});
  }

  double dot(const FieldCore& x, const FieldCore& y, const Call& call) const override {
    return total(x, Product<T>{Rows<T>(x), Rows<T>(y)}, call);
  }
  double mean(const FieldCore& x, const Call& call) const override {
    return total(x, Deviation<T>{Rows<T>(x)}, call) / static_cast<double>(x.domain().size());
  }
  Extremes<double> extremes(const FieldCore& x, const Call& call) const override {
    return reduce_over_team(Exec{}, x.team(), along_rows<3>(x.owned()), MinMax{},
                            FiniteValue<T>{Rows<T>(x)}, call);
  }

  void set_faces(const FieldCore& faces, const Operator& a, int axis) const override {
    HarmonicMean<T> body{Rows<T>(faces), Rows<T>(field_of(a.resistivity)),
                         number(2 * a.weights[axis])};
    body.across[axis] = 1;
    loop(faces.owned(), body);
  }

  void coarsen_faces(const FieldCore& coarse, const FieldCore& fine, int axis,
                     const Cover& cover) const override {
    auto body = mapped(CoarsenFaces<T>{Rows<T>(coarse), Rows<T>(fine)}, cover);
    body.across = axis;
    body.rows = cover[axis];
    loop(coarse.owned(), body);
  }

 private:
  using Exec = typename Space::execution_space;

  static T number(double value) { return static_cast<T>(value); }

  template <class Body>
  static Body mapped(Body body, const Cover& cover, bool piecewise = true) {
    for (int axis = 0; axis < 3; ++axis) body.maps[axis] = {cover[axis], piecewise};
    return body;
  }

  template <class Body>
  static void loop(const Box<3>& box, const Body& body) {
    loop_on<Exec>(box, body);
  }

  static void relax_zero_in_cells(const FieldCore& out, const FieldCore& f, const Operator& a,
                                  double gain) {
    OverCellsDiagonal<T> body{Rows<T>(out), Rows<T>(f), Rows<T>(field_of(a.resistivity)),
                              number(gain), number(a.shift)};
    for (int axis = 3 - f.rank(); axis < 3; ++axis) {
      body.steps[axis] = axis == 2 ? 1 : body.resistivity.strides[axis];
      body.weights[axis] = number(2 * a.weights[axis] * a.shares[axis]);
    }
    loop(out.owned(), body);
  }

  template <class Body>
  static double total(const FieldCore& x, const Body& body, const Call& call) {
    return reduce_over_team(Exec{}, x.team(), along_rows<3>(x.owned()), ExactSum{}, body, call);
  }
};

template <class Space>
const Operations& operations_in(NumberType number) {
  static const TypedOperations<float, Space> in_float{};
  static const TypedOperations<double, Space> in_double{};
  if (number == NumberType::float32) return in_float;
  return in_double;
}

}  // namespace sundog::detail::inline solver
