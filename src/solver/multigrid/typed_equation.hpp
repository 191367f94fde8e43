#pragma once

#include <concepts>

#include "grid/boxes.hpp"
#include "solver/multigrid/equation.hpp"
#include "solver/multigrid/loops.hpp"

// EquationOperations, where the user's fields have cells of T and the cycles have cells of C.
namespace sundog::detail::inline solver {

template <class T, class C>
struct Resistivity {
  static constexpr bool has_remainder = !std::same_as<T, C>;

  explicit Resistivity(const Equation& a) {
    if (a.varies()) first = Rows<C>(field_of(a.resistivity));
    if (a.varies() && has_remainder) remainder = Rows<C>(field_of(a.remainder));
  }

  SUNDOG_INLINE double operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    const double value = first(i, j, k);
    return has_remainder ? value + remainder(i, j, k) : value;
  }

  Rows<C> first, remainder;
};

template <class T, class C>
struct SetResistivity {
  SUNDOG_INLINE void operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    const double value = unit / coefficient(i, j, k);
    const C first = to.first(i, j, k) = static_cast<C>(value);
    if (to.has_remainder) to.remainder(i, j, k) = static_cast<C>(value - first);
  }
  Resistivity<T, C> to;
  Rows<T> coefficient;
  double unit;
};

/// A term of the right side's sums, in any cell. A ghost is its image times a scale, plus what its
/// wall adds.
template <class T, class C>
struct RightSide {
  SUNDOG_INLINE double operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    const Index<3> at(i, j, k);
    double walls = 0;
    static_for<6>([&](auto wall) SUNDOG_ALWAYS {
      constexpr int axis = wall / 2;
      constexpr int side = wall % 2;
      if (at[axis] != beside_wall[axis][side]) return;
      Index<3> ghost = at;
      ghost[axis] += 2 * side - 1;
      walls += conductances[axis] * (x[ghost] - ghost_scales[axis][side] * x[at]);
    });
    if (walls != 0 && resistivity.first.first != nullptr) walls /= resistivity(i, j, k);
    const double value = f[at] + walls - mean;
    return squares ? value * value : value;
  }

  Resistivity<T, C> resistivity;
  Rows<T> x, f;
  double mean;
  bool squares;
  std::int64_t beside_wall[3][2];  ///< -1 where there is none
  double conductances[3];
  T ghost_scales[3][2];
};

template <class T, class C, bool Varies>
struct Residual {
  SUNDOG_FUNCTION void operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    const double product =
        shift * x(i, j, k) + outflow<0>(i, j, k) + outflow<1>(i, j, k) + outflow<2>(i, j, k);
    r(i, j, k) = static_cast<C>(scale * (f(i, j, k) - mean - product));
  }

  /// Through the two faces across one axis.
  template <int Axis>
  SUNDOG_FUNCTION double outflow(std::int64_t i, std::int64_t j, std::int64_t k) const {
    const std::int64_t a = Axis == 0 ? steps[0] : 0;
    const std::int64_t b = Axis == 1 ? steps[1] : 0;
    constexpr int c = Axis == 2 ? 1 : 0;
    const double centre = x(i, j, k);
    const double before = centre - x(i - a, j - b, k - c);
    const double after = centre - x(i + a, j + b, k + c);
    if constexpr (Varies) {
      const Sides<double> faces =
          conductances_between(resistivity(i - a, j - b, k - c), resistivity(i, j, k),
                               resistivity(i + a, j + b, k + c), 2 * conductances[Axis]);
      return faces.low * before + faces.high * after;
    } else {
      return conductances[Axis] * (before + after);
    }
  }

  Resistivity<T, C> resistivity;
  Rows<C> r;
  Rows<T> x, f;
  double scale, mean, shift;
  double conductances[3];
  int steps[2];  ///< 0 along an axis that the field lacks
};

template <class T, class C>
struct Advance {
  SUNDOG_INLINE void operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    x(i, j, k) = static_cast<T>(x(i, j, k) + step * direction(i, j, k));
  }
  Rows<T> x;
  Rows<C> direction;
  double step;
};

template <class T, class C, class Exec>
class TypedEquationOperations final : public EquationOperations {
 public:
  void set_resistivity(const Equation& a, const FieldCore& coefficient) const override {
    loop_on<Exec>(
        coefficient.owned(),
        SetResistivity<T, C>{Resistivity<T, C>(a), Rows<T>(coefficient), a.coefficient_unit});
  }

  double right_side_sum(const Equation& a, const FieldCore& x, const FieldCore& f,
                        const Call& call) const override {
    return right_side_total(a, x, f, 0, false, call);
  }
  double right_side_squares(const Equation& a, const FieldCore& x, const FieldCore& f, double mean,
                            const Call& call) const override {
    return right_side_total(a, x, f, mean, true, call);
  }

  void residual(const FieldCore& r, double scale, const Equation& a, const FieldCore& x,
                const FieldCore& f, double mean) const override {
    a.varies() ? residual_of<true>(r, scale, a, x, f, mean)
               : residual_of<false>(r, scale, a, x, f, mean);
  }

  void advance(const FieldCore& x, double step, const FieldCore& direction) const override {
    loop_on<Exec>(x.owned(), Advance<T, C>{Rows<T>(x), Rows<C>(direction), step});
  }

 private:
  template <bool Varies>
  static void residual_of(const FieldCore& r, double scale, const Equation& a, const FieldCore& x,
                          const FieldCore& f, double mean) {
    Residual<T, C, Varies> body{
        Resistivity<T, C>(a), Rows<C>(r), Rows<T>(x), Rows<T>(f), scale, mean, a.axes.shift};
    for (int axis = 3 - x.rank(); axis < 3; ++axis) {
      body.conductances[axis] = a.conductance(axis);
      if (axis < 2) body.steps[axis] = 1;
    }
    loop_on<Exec>(x.owned(), body);
  }

  static double right_side_total(const Equation& a, const FieldCore& x, const FieldCore& f,
                                 double mean, bool squares, const Call& call) {
    RightSide<T, C> anywhere{Resistivity<T, C>(a), Rows<T>(x), Rows<T>(f), mean, squares};
    Box<3> inner = x.domain();
    for (int axis = 0; axis < 3; ++axis) {
      const bool has_walls = !a.axes.axes[axis].periodic;
      anywhere.beside_wall[axis][0] = has_walls ? inner.low[axis]++ : -1;
      anywhere.beside_wall[axis][1] = has_walls ? --inner.high[axis] : -1;
      anywhere.conductances[axis] = a.conductance(axis);
      for (const int side : {0, 1})
        anywhere.ghost_scales[axis][side] = static_cast<T>(a.ghost_scales[axis][side]);
    }
    // Only a CPU gains by a loop without the tests for walls.
    inner = OnHost<Exec> ? intersection(inner, x.owned()) : Box<3>();
    ExactAccumulator sum;
    if (!inner.empty()) {
      const Deviation<T> plain{Rows<T>(f), mean, squares};
      sum += accumulate(Exec{}, along_rows<3>(inner), ExactSum{}, plain);
    }
    for (const Box<3>& box : shell(x.owned(), inner))
      sum += accumulate(Exec{}, along_rows<3>(box), ExactSum{}, anywhere);
    return allreduce_accumulator(x.team(), call, bind<double>(ExactSum{}), sum).rounded();
  }
};

template <class Exec>
const EquationOperations& equation_operations_on(NumberType user, NumberType cycles) {
  static const TypedEquationOperations<float, float, Exec> in_float{};
  static const TypedEquationOperations<double, float, Exec> mixed{};
  static const TypedEquationOperations<double, double, Exec> in_double{};
  if (user == NumberType::float32) return in_float;
  if (cycles == NumberType::float32) return mixed;
  return in_double;
}

}  // namespace sundog::detail::inline solver
