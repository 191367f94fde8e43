#include "grid/copy_loops.hpp"

#include <algorithm>
#include <cstring>

#include <sundog/core/detail/processor.hpp>

namespace sundog::detail::inline grid {
namespace {

/// About as many misses as a core can have under way.
constexpr std::int64_t lines_ahead = 16;

/// Calls `move(to, from)` with the offsets of each element.
template <class Move>
void for_each_element(const Copy& copy, const Move& move) {
  // Copied out of `copy`, which the compiler must assume that any store of bytes may change.
  const Index<3> extents = copy.extents;
  const Index<3> to_strides = copy.to_strides;
  const Index<3> from_strides = copy.from_strides;
  const std::int64_t count = extents[2];
  const std::int64_t to_step = to_strides[2];
  const std::int64_t from_step = from_strides[2];
  for (std::int64_t i = 0; i < extents[0]; ++i) {
    for (std::int64_t j = 0; j < extents[1]; ++j) {
      std::int64_t to = i * to_strides[0] + j * to_strides[1];
      std::int64_t from = i * from_strides[0] + j * from_strides[1];
#pragma GCC unroll 4
      for (std::int64_t k = 0; k < count; ++k, to += to_step, from += from_step) move(to, from);
    }
  }
}

/// A memcpy for bytes that another core's cache holds. It keeps many lines under way, which the
/// processor's own string copy doesn't.
void copy_lines(std::byte* to, const std::byte* from, std::int64_t bytes) {
  using Half = char __attribute__((vector_size(cache_line_bytes / 2)));
  std::int64_t at = 0;
  for (; at + cache_line_bytes <= bytes; at += cache_line_bytes) {
    if (const std::int64_t later = at + lines_ahead * cache_line_bytes; later < bytes) {
      prefetch_for_writing(from + later);
      prefetch_for_writing(to + later);
    }
    for (const std::int64_t half : {at, at + cache_line_bytes / 2}) {
      Half in_register;
      std::memcpy(&in_register, from + half, sizeof in_register);
      std::memcpy(to + half, &in_register, sizeof in_register);
    }
  }
  if (at < bytes) std::memcpy(to + at, from + at, bytes - at);
}

void copy_rows(const Copy& copy, std::int64_t bytes, const CopyEnds* ends) {
  std::int64_t rows_left = copy.extents.product();
  for_each_element(copy, [&](std::int64_t to, std::int64_t from) {
    if (--rows_left > 0) {
      prefetch_start(ends->from + from + copy.from_strides[2], bytes);
      prefetch_start(ends->to + to + copy.to_strides[2], bytes);
    }
    copy_lines(ends->to + to, ends->from + from, bytes);
  });
}

#ifdef __x86_64__
__attribute__((flatten, target("avx2"))) void copy_rows_avx2(const Copy& copy, std::int64_t bytes,
                                                             const CopyEnds* ends) {
  copy_rows(copy, bytes, ends);
}
#endif

/// Threads share the table, so its lines mustn't be claimed for writing.
void copy_table_rows(const Copy& copy, std::int64_t bytes, const CopyEnds* ends) {
  for_each_element(copy, [&](std::int64_t to, std::int64_t from) {
    prefetch_start(ends->to + to + copy.to_strides[2], bytes);
    std::memcpy(ends->to + to, ends->from + from, bytes);
  });
}

void reflect_elements(const Copy& copy, std::int64_t /*bytes*/, const CopyEnds* ends) {
  for_each_element(copy, [&](std::int64_t to, std::int64_t from) {
    copy.reflect(ends->to + to, ends->from + from);
  });
}

/// The same for Count copies of one shape, whose cells are single numbers that cross one wall.
template <class T, int Count>
void reflect_numbers(const Copy& copy, std::int64_t /*bytes*/, const CopyEnds* ends) {
  struct Face {
    CopyEnds ends;
    T scale, offset;
  } faces[Count];
  for (int n = 0; n < Count; ++n) {
    const auto* reflection = reinterpret_cast<const T*>(ends[n].reflections);
    faces[n] = {ends[n], reflection[0], reflection[1]};
  }
  const std::int64_t to_ahead = lines_ahead * copy.to_strides[2];
  const std::int64_t from_ahead = lines_ahead * copy.from_strides[2];
  for_each_element(copy, [=](std::int64_t to, std::int64_t from) {
    prefetch_for_writing(faces[Count - 1].ends.to + to + to_ahead);
    for (const auto& [face, scale, offset] : faces) {
      __builtin_prefetch(face.from + from + from_ahead);
      *reinterpret_cast<T*>(face.to + to) =
          reflected(*reinterpret_cast<const T*>(face.from + from), scale, offset);
    }
  });
}

/// Null unless the elements suit reflect_numbers.
template <int Count>
CopyLoop number_reflection_loop(const Copy& elements) {
  if (elements.reflection_count != 1 || elements.cell.components != 1) return nullptr;
  if (elements.cell.number == NumberType::float32) return reflect_numbers<float, Count>;
  return elements.cell.number == NumberType::float64 ? reflect_numbers<double, Count> : nullptr;
}

/// Which sides of a column lie in an array, where no prefetcher follows strides as long as a row.
enum class StridedSides { to, from, both };

/// Copies Count columns of one shape. Bytes is the element's size, or 0 for any.
template <int Count, StridedSides Sides, std::size_t Bytes>
void copy_columns(const Copy& copy, std::int64_t bytes, const CopyEnds* ends) {
  const CopyEnds first = ends[0];
  const CopyEnds last = ends[Count - 1];
  const std::int64_t to_ahead = lines_ahead * copy.to_strides[2];
  const std::int64_t from_ahead = lines_ahead * copy.from_strides[2];
  for_each_element(copy, [=](std::int64_t to, std::int64_t from) {
    const auto move = [&](const CopyEnds& column) {
      if (Sides != StridedSides::to) __builtin_prefetch(column.from + from + from_ahead);
      std::memcpy(column.to + to, column.from + from, Bytes == 0 ? bytes : Bytes);
    };
    // A row's high ghosts share their line with the next row's low ones.
    if (Sides != StridedSides::from) prefetch_for_writing(last.to + to + to_ahead);
    move(first);
    if (Count == 2) move(last);
  });
}

template <int Count, StridedSides Sides>
CopyLoop column_loop(std::int64_t element_bytes) {
  switch (element_bytes) {
      // clang-format off
    case 1: return copy_columns<Count, Sides, 1>;
    case 2: return copy_columns<Count, Sides, 2>;
    case 4: return copy_columns<Count, Sides, 4>;
    case 8: return copy_columns<Count, Sides, 8>;
    case 12: return copy_columns<Count, Sides, 12>;
    case 16: return copy_columns<Count, Sides, 16>;
    case 32: return copy_columns<Count, Sides, 32>;
    default: return copy_columns<Count, Sides, 0>;
      // clang-format on
  }
}

template <int Count>
CopyLoop column_loop(const Copy& elements, std::int64_t element_bytes) {
  if (elements.to == nullptr) return column_loop<Count, StridedSides::from>(element_bytes);
  if (elements.from == nullptr) return column_loop<Count, StridedSides::to>(element_bytes);
  return column_loop<Count, StridedSides::both>(element_bytes);
}

}  // namespace

CopyLoop copy_loop(const Copy& elements, std::int64_t element_bytes) {
  if (const CopyLoop loop = number_reflection_loop<1>(elements)) return loop;
  if (elements.reflection_count > 0) return reflect_elements;
  if (element_bytes < cache_line_bytes) return column_loop<1>(elements, element_bytes);
  if (elements.from_table) return copy_table_rows;
#ifdef __x86_64__
  if (has_avx2()) return copy_rows_avx2;
#endif
  return copy_rows;
}

CopyLoop column_pair_loop(const Copy& elements, std::int64_t element_bytes) {
  return elements.reflection_count > 0 ? number_reflection_loop<2>(elements)
                                       : column_loop<2>(elements, element_bytes);
}

void prefetch_start(const std::byte* run, std::int64_t bytes) {
  const std::int64_t end = std::min(bytes, lines_ahead * cache_line_bytes);
  for (std::int64_t at = 0; at < end; at += cache_line_bytes) prefetch_for_writing(run + at);
}

void combine_cells(const Copy& copy, const std::byte* message, CellOp op) {
  const std::byte* source = copy.from != nullptr ? copy.from : message + copy.message_offset;
  for_each_element(copy, [&](std::int64_t to, std::int64_t from) {
    copy.fold(op, copy.to + to, source + from);
  });
}

}  // namespace sundog::detail::inline grid
