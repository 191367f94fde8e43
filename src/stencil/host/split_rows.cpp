#include "stencil/host/split_rows.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

#include <sundog/core/detail/processor.hpp>
#include <sundog/exec/detail/hot_loop.hpp>
#include <sundog/stencil/detail/unroll.hpp>

// A cell at a time would cost more than most updates. So squares of cells and parts are transposed
// in registers, in 16-byte lanes, which all of SSE, AVX and NEON shuffle in one instruction.
// Four lanes at a time are no faster than two.
namespace sundog::detail::inline stencil {
namespace {

/// g++ would take a memcpy of a wide vector through the stack, in halves.
template <class Vector>
struct [[gnu::packed, gnu::may_alias]] Unaligned {
  Vector value;
};

using Lane = float __attribute__((vector_size(16)));
using TwoLanes = float __attribute__((vector_size(32)));

/// One or two lanes of four words each.
template <class Vector>
struct Lanes {
  static constexpr int count = std::is_same_v<Vector, Lane> ? 1 : 2;

  /// Each lane of the result takes these words of the same lanes: a's 0 to 3, and b's 4 to 7.
  template <int... Words>
  SUNDOG_ALWAYS static void shuffle(Vector& result, const Vector& a, const Vector& b) {
    [&]<int... N>(std::integer_sequence<int, N...>) SUNDOG_ALWAYS {
      constexpr int words[] = {(Words / 4 * 4 * count + Words % 4)...};
      result = __builtin_shufflevector(a, b, (N / 4 * 4 + words[N % 4])...);
    }(std::make_integer_sequence<int, 4 * count>{});
  }

  /// Transposes each lane of two rows of doubles, or of four rows of floats.
  SUNDOG_ALWAYS static void transpose(Vector (&rows)[2]) {
    const Vector first = rows[0];
    shuffle<0, 1, 4, 5>(rows[0], first, rows[1]);
    shuffle<2, 3, 6, 7>(rows[1], first, rows[1]);
  }
  SUNDOG_ALWAYS static void transpose(Vector (&rows)[4]) {
    Vector pairs[2][2];
    static_for<2>([&](auto n) SUNDOG_ALWAYS {
      shuffle<0, 4, 1, 5>(pairs[0][n], rows[2 * n], rows[2 * n + 1]);
      shuffle<2, 6, 3, 7>(pairs[1][n], rows[2 * n], rows[2 * n + 1]);
    });
    transpose(pairs[0]);
    transpose(pairs[1]);
    static_for<4>([&](auto n) SUNDOG_ALWAYS { rows[n] = pairs[n / 2][n % 2]; });
  }

  /// Here and in `scatter`, the lanes lie `apart` bytes from each other in memory.
  SUNDOG_ALWAYS static void gather(Vector& vector, const std::byte* from, std::int64_t apart) {
    const auto lane = [&](int n) SUNDOG_ALWAYS -> Lane {
      return reinterpret_cast<const Unaligned<Lane>*>(from + n * apart)->value;
    };
    if constexpr (count == 1) {
      vector = lane(0);
    } else {
      vector = __builtin_shufflevector(lane(0), lane(1), 0, 1, 2, 3, 4, 5, 6, 7);
    }
  }
  SUNDOG_ALWAYS static void scatter(const Vector& vector, std::byte* to, std::int64_t apart) {
    static_for<count>([&](auto n) SUNDOG_ALWAYS {
      reinterpret_cast<Unaligned<Lane>*>(to + n * apart)->value =
          reinterpret_cast<const Unaligned<Lane>*>(&vector)[int{n}].value;
    });
  }
};

constexpr int any_parts = 0;

/// With a constant number of parts, the compiler turns this into vector shuffles.
template <bool Splits, std::int64_t Bytes, int Parts, class /*Vector*/ = Lane>
struct ByNumbers {
  SUNDOG_ALWAYS static void run(std::byte* __restrict to, const std::byte* __restrict from,
                                std::int64_t count, int given_parts, std::int64_t part_stride) {
    const int parts = Parts == any_parts ? given_parts : Parts;
    for (std::int64_t cell = 0; cell < count; ++cell) {
      for (int part = 0; part < parts; ++part) {
        const std::int64_t whole = (cell * parts + part) * Bytes;
        const std::int64_t split = part * part_stride + cell * Bytes;
        std::memcpy(to + (Splits ? split : whole), from + (Splits ? whole : split), Bytes);
      }
    }
  }
};

/// For cells of at least 16 bytes. The last square of a cell, or of a row, overlaps the one before.
template <bool Splits, std::int64_t Bytes, int /*Parts*/, class Vector>
struct BySquares {
  static constexpr int edge = sizeof(Lane) / Bytes;
  static constexpr std::int64_t cells = sizeof(Vector) / Bytes;

  SUNDOG_ALWAYS static void run(std::byte* to, const std::byte* from, std::int64_t count, int parts,
                                std::int64_t part_stride) {
    if (count < cells)
      return ByNumbers<Splits, Bytes, any_parts>::run(to, from, count, parts, part_stride);
    const std::int64_t cell_bytes = parts * Bytes;
    const auto convert = [&](std::int64_t cell, std::int64_t part) SUNDOG_ALWAYS {
      const std::int64_t whole = cell * cell_bytes + part * Bytes;
      const std::int64_t split = part * part_stride + cell * Bytes;
      Vector rows[edge];
      static_for<edge>([&](auto n) SUNDOG_ALWAYS {
        if constexpr (Splits) {
          Lanes<Vector>::gather(rows[n], from + whole + n * cell_bytes, edge * cell_bytes);
        } else {
          rows[n] =
              reinterpret_cast<const Unaligned<Vector>*>(from + split + n * part_stride)->value;
        }
      });
      Lanes<Vector>::transpose(rows);
      static_for<edge>([&](auto n) SUNDOG_ALWAYS {
        if constexpr (Splits) {
          reinterpret_cast<Unaligned<Vector>*>(to + split + n * part_stride)->value = rows[n];
        } else {
          Lanes<Vector>::scatter(rows[n], to + whole + n * cell_bytes, edge * cell_bytes);
        }
      });
    };
    for (std::int64_t next = 0; next < count; next += cells) {
      const std::int64_t cell = std::min(next, count - cells);
      for (int part = 0; part < parts - edge; part += edge) convert(cell, part);
      convert(cell, parts - edge);
    }
  }
};

template <bool /*Splits*/, std::int64_t Bytes, int /*Parts*/, class /*Vector*/>
struct Widening {
  SUNDOG_ALWAYS static void run(std::byte* to, const std::byte* from, std::int64_t count,
                                int /*parts*/, std::int64_t /*part_stride*/) {
    using Narrow = std::conditional_t<Bytes == 1, std::uint8_t, std::uint16_t>;
    std::copy_n(reinterpret_cast<const Narrow*>(from), count, reinterpret_cast<WidenedCell*>(to));
  }
};

template <class Method>
SUNDOG_DETAIL_HOT_LOOP void run_plainly(std::byte* to, const std::byte* from, std::int64_t count,
                                        int parts, std::int64_t part_stride) {
  Method::run(to, from, count, parts, part_stride);
}

#ifdef __x86_64__
template <class Method>
SUNDOG_DETAIL_HOT_LOOP
    __attribute__((target("avx2"))) void run_avx2(std::byte* to, const std::byte* from,
                                                  std::int64_t count, int parts,
                                                  std::int64_t part_stride) {
  Method::run(to, from, count, parts, part_stride);
}
#endif

template <template <bool, std::int64_t, int, class> class Method, std::int64_t Bytes,
          int Parts = any_parts>
SplitRow::Loops loops_by() {
#ifdef __x86_64__
  if (has_avx2())
    return {run_avx2<Method<true, Bytes, Parts, TwoLanes>>,
            run_avx2<Method<false, Bytes, Parts, TwoLanes>>};
#endif
  return {run_plainly<Method<true, Bytes, Parts, Lane>>,
          run_plainly<Method<false, Bytes, Parts, Lane>>};
}

template <std::int64_t Bytes>
SplitRow::Loops loops_for(int parts) {
  if (parts == 2) return loops_by<ByNumbers, Bytes, 2>();
  if (parts == 3) return loops_by<ByNumbers, Bytes, 3>();
  if (parts == 4) return loops_by<ByNumbers, Bytes, 4>();
  if constexpr (Bytes >= 4) {
    return loops_by<BySquares, Bytes>();
  } else {
    return loops_by<ByNumbers, Bytes>();
  }
}

SplitRow::Loops loops_for(CellForm form, std::int64_t cell_bytes) {
  if (form.widened) {
    return {cell_bytes == 1 ? loops_by<Widening, 1>().split : loops_by<Widening, 2>().split,
            nullptr};
  }
  const std::int64_t bytes = cell_bytes / form.parts;
  if (bytes == 1) return loops_for<1>(form.parts);
  if (bytes == 2) return loops_for<2>(form.parts);
  return bytes == 4 ? loops_for<4>(form.parts) : loops_for<8>(form.parts);
}

}  // namespace

SplitRow::SplitRow(CellForm form, std::int64_t cell_bytes, std::int64_t part_stride)
    : parts_(form.parts), part_stride_(part_stride), loops_(loops_for(form, cell_bytes)) {}

}  // namespace sundog::detail::inline stencil
