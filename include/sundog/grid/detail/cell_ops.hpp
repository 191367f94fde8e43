#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sundog/grid/detail/cell_type.hpp>

// What exchanges and stencil engines do to one cell whose type they know only as a value.
namespace sundog::detail::inline grid {

enum class BoundaryKind : std::uint8_t {
  untouched,
  value,
  clamp,
  mirror,
  antimirror,
  signed_mirror,
  robin,
  function,  ///< of the image, as `wall` in a list of stages sets it; never a field's own
};

/// Whether a ghost is its image times a scale, plus an offset. Those two cells, one after the
/// other, are the wall's *reflection*.
SUNDOG_INLINE constexpr bool reflects(BoundaryKind kind) {
  return kind == BoundaryKind::antimirror || kind == BoundaryKind::signed_mirror ||
         kind == BoundaryKind::robin;
}

/// The index that a ghost takes its value from, on an axis of `extent` points, unless its wall is
/// untouched or has values of its own.
SUNDOG_INLINE constexpr std::int64_t image_in_wall(BoundaryKind kind, std::int64_t ghost,
                                                   std::int64_t extent, bool staggered) {
  if (kind == BoundaryKind::clamp) return ghost < 0 ? 0 : extent - 1;
  const int on_wall = staggered ? 1 : 0;
  return ghost < 0 ? on_wall - 1 - ghost : 2 * extent - 1 - on_wall - ghost;
}

enum class CellOp : std::uint8_t { assign, add, multiply, min, max };

template <class T>
SUNDOG_INLINE T apply_op(CellOp op, T cell, T operand) {
  // Integers wrap around.
  using Wide = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
  const auto a = static_cast<Wide>(+cell);
  const auto b = static_cast<Wide>(+operand);
  // Min and max skip NaN, whichever side holds it.
  const bool cell_is_nan = cell != cell;  // NOLINT(misc-redundant-expression)
  switch (op) {
    case CellOp::add:
      return static_cast<T>(a + b);
    case CellOp::multiply:
      return static_cast<T>(a * b);
    case CellOp::min:
      return operand < cell || cell_is_nan ? operand : cell;
    case CellOp::max:
      return operand > cell || cell_is_nan ? operand : cell;
    default:
      return operand;
  }
}

template <class T>
SUNDOG_INLINE T reflected(T image, T scale, T offset) {
  return apply_op(CellOp::add, apply_op(CellOp::multiply, image, scale), offset);
}

/// Makes each component of a cell of numbers itself times the scale's, plus the offset's.
SUNDOG_FUNCTION inline void reflect_cell(const CellType& type, std::byte* cell,
                                         const std::byte* scale, const std::byte* offset) {
  visit_scalar(type, [&](auto zero) {
    using T = decltype(zero);
    for (int part = 0; part < type.components; ++part) {
      T& target = reinterpret_cast<T*>(cell)[part];
      target = reflected(target, reinterpret_cast<const T*>(scale)[part],
                         reinterpret_cast<const T*>(offset)[part]);
    }
  });
}

/// Combines each component of `operand` into a cell of numbers, after the scales of `count`
/// reflections: the transpose of making a ghost from that cell.
SUNDOG_FUNCTION inline void fold_cell(CellOp op, const CellType& type, std::byte* cell,
                                      const std::byte* operand, const std::byte* reflections,
                                      int count) {
  visit_scalar(type, [&](auto zero) {
    using T = decltype(zero);
    for (int part = 0; part < type.components; ++part) {
      T value = reinterpret_cast<const T*>(operand)[part];
      for (int n = count - 1; n >= 0; --n) {
        const T scale = reinterpret_cast<const T*>(reflections)[2 * n * type.components + part];
        value = apply_op(CellOp::multiply, value, scale);
      }
      T& target = reinterpret_cast<T*>(cell)[part];
      target = apply_op(op, target, value);
    }
  });
}

}  // namespace sundog::detail::inline grid
