#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sundog/core/macros.hpp>

namespace sundog::detail {

/// What a cell is made of, if compiled code can do arithmetic on it.
enum class Scalar : std::uint8_t { i8, i16, i32, i64, u8, u16, u32, u64, f32, f64, opaque };

/// A field's cell type as a value. An array of numbers has several components; any other struct is
/// one opaque component.
struct CellType {
  int bytes = 1;
  Scalar scalar = Scalar::opaque;
  int components = 1;
};

template <class T>
struct Components {
  using type = T;
};
template <class T, std::size_t N>
struct Components<std::array<T, N>> : Components<T> {};

template <class T>
constexpr CellType cell_type() {
  using Part = typename Components<T>::type;
  constexpr int bytes = sizeof(T);
  constexpr int part_bytes = sizeof(Part);
  if constexpr (std::is_same_v<Part, float> || std::is_same_v<Part, double>) {
    return {bytes, part_bytes == 4 ? Scalar::f32 : Scalar::f64, bytes / part_bytes};
  } else if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, bool> && part_bytes <= 8) {
    constexpr int size_class = std::countr_zero(sizeof(Part));
    return {bytes, static_cast<Scalar>(size_class + (std::is_signed_v<Part> ? 0 : 4)),
            bytes / part_bytes};
  } else {
    return {bytes, Scalar::opaque, 1};
  }
}

/// Calls `visit` with a zero of the scalar's type; does nothing for an opaque one.
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <class Visit>
SUNDOG_INLINE void visit_scalar(Scalar scalar, const Visit& visit) {
  switch (scalar) {
      // clang-format off
    case Scalar::i8: return visit(std::int8_t{});
    case Scalar::i16: return visit(std::int16_t{});
    case Scalar::i32: return visit(std::int32_t{});
    case Scalar::i64: return visit(std::int64_t{});
    case Scalar::u8: return visit(std::uint8_t{});
    case Scalar::u16: return visit(std::uint16_t{});
    case Scalar::u32: return visit(std::uint32_t{});
    case Scalar::u64: return visit(std::uint64_t{});
    case Scalar::f32: return visit(float{});
    case Scalar::f64: return visit(double{});
    case Scalar::opaque: return;
      // clang-format on
  }
}

}  // namespace sundog::detail
