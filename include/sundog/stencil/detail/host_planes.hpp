#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sundog/stencil/detail/cell_parts.hpp>
#include <sundog/stencil/detail/host_jobs.hpp>
#include <sundog/stencil/detail/unroll.hpp>
#include <sundog/stencil/detail/update.hpp>
#include <sundog/stencil/window.hpp>

// How the CPU kernel reads one input, and writes one output.
namespace sundog::detail::inline stencil {

/// The same address, from a source that the compiler can't see. It then reaches a row's neighbours
/// by constant offsets from one register, where it would keep or spill a register for each.
template <class T>
SUNDOG_ALWAYS inline T* anchored(T* address) {
  asm("" : "+r"(address));
  return address;
}

/// The planes of one array that the next one or two output planes touch; one touches `Span`.
/// `Part` is the cell, or what a staged row holds.
template <class Part, int Span>
class HostPlanes {
 public:
  SUNDOG_ALWAYS void start(const PlaneCursor& from) {
    cursor_ = from;
    row_stride_ = from.row_bytes / static_cast<std::int64_t>(sizeof(Part));
  }

  /// Moves on to the next Count output planes.
  template <int Count>
  SUNDOG_ALWAYS void take() {
    PlaneCursor ahead = cursor_;
    SUNDOG_UNROLL
    for (int p = 0; p < Span + Count - 1; ++p) {
      planes_[p] = reinterpret_cast<Part*>(ahead.next());
      if (p == Count - 1) cursor_.at = ahead.at;
    }
  }

  /// Makes this the place in them that cells are counted from.
  template <int Count>
  SUNDOG_ALWAYS void go_to(std::int64_t row, std::int64_t column) {
    SUNDOG_UNROLL
    for (int p = 0; p < Span + Count - 1; ++p) places_[p] = anchored(address(p, row, column));
  }
  /// Has an output's cells go to a buffer until the next `go_to`.
  SUNDOG_ALWAYS void divert(int plane, Part* buffer) { places_[plane] = buffer; }

  SUNDOG_ALWAYS std::int64_t row_stride() const { return row_stride_; }
  SUNDOG_ALWAYS Part* place(int plane) const { return places_[plane]; }
  SUNDOG_ALWAYS Part* address(int plane, std::int64_t row, std::int64_t column) const {
    return planes_[plane] + row * row_stride_ + column;
  }

 private:
  PlaneCursor cursor_;
  std::int64_t row_stride_;
  Part* planes_[Span + 1];
  Part* places_[Span + 1];
};

/// Where a Window finds its cells.
enum class Frame { in_place, copied, joined };

/// Makes one Window on an input, which lasts as long as this does.
template <class W, class Shape, Frame Kind>
struct WindowFrame {
  template <class Planes>
  SUNDOG_ALWAYS W open(const Planes& input, int first_plane, std::int64_t cell,
                       const CellSite<W::rank>& site) const {
    return W([&](int p) SUNDOG_ALWAYS { return input.place(first_plane + p) + cell; },
             input.row_stride(), site, Shape::corners);
  }
};

/// Loads the numbers of the shape before the update starts, so that none depends on its branches.
template <class W, class Shape>
struct WindowFrame<W, Shape, Frame::copied> {
  using T = typename W::value_type;
  static constexpr int edge = 2 * W::radius + 1;
  static constexpr int plane_cells = W::rank == 3 ? edge * edge : edge;

  // NOLINTNEXTLINE(modernize-use-equals-default): a tuple would then zero the cells first.
  SUNDOG_ALWAYS WindowFrame() {}

  template <class Planes>
  SUNDOG_ALWAYS W open(const Planes& input, int first_plane, std::int64_t cell,
                       const CellSite<W::rank>& site) {
    static_for<W::planes * plane_cells>([&](auto n) SUNDOG_ALWAYS {
      constexpr int p = n / plane_cells;
      constexpr int row = W::rank == 3 ? n / edge % edge - W::radius : 0;
      constexpr int column = n % edge - W::radius;
      if constexpr (is_in_shape(p - W::planes / 2, row, column)) {
        cells[n] = load(input.place(first_plane + p) + row * input.row_stride() + cell + column);
      }
    });
    return W([&](int p) SUNDOG_ALWAYS { return cells + p * plane_cells + plane_cells / 2; }, edge,
             site, Shape::corners);
  }

  static constexpr bool is_in_shape(int plane, int row, int column) {
    const auto [low, high] = std::minmax({plane, row, column});
    const int axes = (plane != 0) + (row != 0) + (column != 0);
    return low >= -Shape::low && high <= Shape::high && (Shape::corners || axes <= 1);
  }

  SUNDOG_ALWAYS static T load(const T* number) {
    // g++ can't vectorise most tests of a bool that it has loaded.
    if constexpr (std::is_same_v<T, bool>)
      return *reinterpret_cast<const unsigned char*>(number) != 0;
    return *number;
  }

  T cells[W::planes * plane_cells];
};

/// Staged cells are joined before the update starts. Loads that depend on its branches would need
/// masks, and are much more likely to stop the vectoriser.
template <class W, class Shape>
struct WindowFrame<W, Shape, Frame::joined> {
  static constexpr bool corners = Shape::corners && W::rank > 1;
  using T = typename W::value_type;
  using Staged = StagedCell<T, W::rank>;
  using Slots = ShapeSlots<W::rank, W::radius>;
  static constexpr int edge = Slots::edge;
  static constexpr int rows = W::rank == 3 ? edge : 1;

  // NOLINTNEXTLINE(modernize-use-equals-default): a tuple would then zero the cells first.
  SUNDOG_ALWAYS WindowFrame() {}

  template <class Planes>
  SUNDOG_ALWAYS W open(const Planes& input, int first_plane, std::int64_t cell,
                       const CellSite<W::rank>& site) {
    const auto* middle = input.place(first_plane + W::planes / 2);
    JoinedCells<T, W::rank, W::radius> joined{cells, spares, &spares_used, middle + cell};
    static_for<W::planes>([&](auto p) SUNDOG_ALWAYS {
      const auto* place = input.place(first_plane + p);
      joined.plane_offsets[p] = place - middle;
      constexpr int plane = p - W::planes / 2;
      static_for<corners || plane == 0 ? rows : 1>([&](auto r) SUNDOG_ALWAYS {
        constexpr int row = corners || plane == 0 ? r - rows / 2 : 0;
        constexpr int reach = corners || (plane == 0 && row == 0) ? W::radius : 0;
        join_row<plane, row, reach>(place + row * Staged::row_stride + cell);
      });
    });
    return W(joined, site, corners);
  }

  template <int Plane, int Row, int Reach>
  SUNDOG_ALWAYS void join_row(const typename Staged::Part* middle) {
    static_for<2 * Reach + 1>([&](auto c) SUNDOG_ALWAYS {
      constexpr int slot = Slots::of(corners, Plane, Row, c - Reach);
      Staged::load(middle + (c - Reach), cells[slot]);
    });
  }

  T cells[Slots::count(corners)];
  T spares[Slots::count(corners)];
  int spares_used = 0;
};

/// The forms in which the CPU engine gives an update its cells.
template <class U>
struct UpdateForms;
template <class F, int Rank, class Shape, class... W, class... Outputs>
struct UpdateForms<StencilUpdate<F, Rank, Shape, Types<W...>, Types<Outputs...>>> {
 private:
  /// Joining more numbers than this for each cell would take the compiler too long.
  template <class Window>
  static constexpr bool can_join = ShapeSlots<Rank, Window::radius>::count(Shape::corners) *
                                       split_parts<typename Window::value_type> <=
                                   1024;
  template <class T>
  static constexpr bool can_split = split_parts<T> <= max_cell_parts;

  static constexpr bool splits = ((can_split<typename W::value_type> &&
                                   (split_parts<typename W::value_type> == 1 || can_join<W>)) &&
                                  ...) &&
                                 (can_split<Outputs> && ...);
  /// An update of a number or two has registers to spare, and no time for staging. But g++ can't
  /// vectorise most tests of a bool that it has loaded.
  template <class T>
  static constexpr bool widens =
      splits && Widenable<T> && ((sizeof(Outputs) + ...) >= 12 || std::is_same_v<T, bool>) &&
      ((sizeof(typename SplitPart<Outputs>::type) >= 4) && ...);

 public:
  static constexpr CellForm inputs[sizeof...(W)] = {
      {splits ? split_parts<typename W::value_type> : 1,
       widens<typename W::value_type> && can_join<W>}...};
  static constexpr CellForm outputs[sizeof...(Outputs)] = {{splits ? split_parts<Outputs> : 1}...};

  /// An update with a mask of bytes branches on it, and g++ would load what each branch reads under
  /// masks of its own, several for each number.
  static constexpr Frame frame_of(int input) {
    if (!inputs[input].is_whole()) return Frame::joined;
    constexpr bool has_mask = (Widenable<typename W::value_type> || ...);
    constexpr bool is_small[] = {(std::is_scalar_v<typename W::value_type> && W::radius <= 1)...};
    return has_mask && is_small[input] ? Frame::copied : Frame::in_place;
  }

  static constexpr int output_parts = (split_parts<Outputs> + ...);
  static constexpr bool whole_outputs = std::ranges::all_of(outputs, &CellForm::is_whole);
  static constexpr bool all_whole =
      whole_outputs && std::ranges::all_of(inputs, &CellForm::is_whole);
  /// The bytes of the narrowest thing that an update's loop may hold in a vector.
  static constexpr unsigned narrowest = std::min(
      {widens<typename W::value_type> && can_join<W>
           ? sizeof(WidenedCell)
           : sizeof(typename W::value_type) / (splits ? split_parts<typename W::value_type> : 1)...,
       sizeof(Outputs) / (splits ? split_parts<Outputs> : 1)...});
};

}  // namespace sundog::detail::inline stencil
