#pragma once

#include <concepts>
#include <cstdint>
#include <utility>

#include <sundog/stencil/detail/point_jobs.hpp>
#include <sundog/stencil/detail/update.hpp>

// The bodies of the loops that a list of stages runs beside the engines' kernels, in any space.
namespace sundog::detail::inline stencil {

/// An array with contiguous rows, in few enough bytes for 72 to be among a kernel's arguments.
template <int Rank>
struct LoopArray {
  LoopArray() = default;
  explicit LoopArray(const Cells& cells) : first(cells.data) {
    for (int axis = 0; axis < Rank; ++axis)
      origin -= cells.box.low[3 - Rank + axis] * cells.strides[3 - Rank + axis];
    for (int axis = 0; axis < Rank - 1; ++axis) strides[axis] = cells.strides[3 - Rank + axis];
  }

  template <class T>
  SUNDOG_INLINE T* at(const Index<Rank>& index) const {
    std::int64_t offset = origin + index[Rank - 1] * std::int64_t{sizeof(T)};
    if constexpr (Rank > 1) offset += index[0] * strides[0];
    if constexpr (Rank > 2) offset += index[1] * strides[1];
    return reinterpret_cast<T*>(first + offset);
  }

  std::byte* first = nullptr;
  std::int64_t origin = 0;  ///< the offset that index 0 would have
  std::int64_t strides[2] = {};
};

/// Opens Windows straight on the inputs of a PointJob.
template <class Shape, int Rank, int Inputs>
class ArrayWindows {
 public:
  explicit ArrayWindows(const PointJob& job) : ends_(job.ends), step_(job.step) {
    for (int i = 0; i < Inputs; ++i) arrays_[i] = LoopArray<Rank>(job.inputs[i]);
  }

  template <class W, int I>
  SUNDOG_INLINE W open(const Index<Rank>& index) const {
    using T = typename W::value_type;
    constexpr std::int64_t bytes = sizeof(T);
    CellSite<Rank> site{index, step_};
    static_for<Rank>([&](auto axis) SUNDOG_ALWAYS {
      constexpr int wide = 3 - Rank + axis;
      site.index[axis] -= index[axis] >= ends_.at[wide] ? ends_.lacks(I, wide) : 0;
    });
    const T* centre = arrays_[I].template at<const T>(index);
    const std::int64_t plane_stride = arrays_[I].strides[0] / bytes;
    W window([&](int p) SUNDOG_ALWAYS { return centre + (p - W::planes / 2) * plane_stride; },
             arrays_[I].strides[1] / bytes, site, Shape::corners);
    window.template keep_within<Shape>();
    return window;
  }

 private:
  LoopArray<Rank> arrays_[Inputs];
  StaggeredEnds ends_;
  std::int64_t step_;
};

/// Updates one point of a stage's region.
template <class U, class Shape>
class RegionBody {
  static constexpr int rank = U::rank;

 public:
  RegionBody(const typename U::Functor& f, const PointJob& job) : f_(f), windows_(job) {
    for (int o = 0; o < U::outputs; ++o) {
      outputs_[o] = LoopArray<rank>(job.outputs[o]);
      ends_[o] = narrow<rank>(job.outputs[o].box.high);
    }
  }

  template <std::integral... Ints>
    requires(sizeof...(Ints) == rank)
  SUNDOG_INLINE void operator()(Ints... indices) const {
    const Index<rank> index(indices...);
    U::run(
        f_,
        [&](auto i) SUNDOG_ALWAYS {
          return windows_.template open<typename U::template WindowAt<i>, i>(index);
        },
        [&](auto o, const auto& value) SUNDOG_ALWAYS {
          bool is_stored = true;
          for (int axis = 0; U::outputs > 1 && axis < rank; ++axis)
            is_stored &= index[axis] < ends_[o][axis];
          if (is_stored) *outputs_[o].template at<typename U::template Output<o>>(index) = value;
        });
  }

 private:
  typename U::Functor f_;
  ArrayWindows<Shape, rank, U::inputs> windows_;
  LoopArray<rank> outputs_[U::outputs];
  Index<rank> ends_[U::outputs];
};

/// Gives the value that a reduction takes in at one point.
template <class F, class Shape, int Rank, class Windows,
          class = std::make_integer_sequence<int, Windows::size>>
struct ReductionBody;

template <class F, class Shape, int Rank, class... W, int... I>
struct ReductionBody<F, Shape, Rank, Types<W...>, std::integer_sequence<int, I...>> {
  static_assert(((W::radius <= Shape::radius) && ...),
                "a Window's radius is larger than that of the stencil's shape");
  static constexpr int radii[sizeof...(W)] = {W::radius...};

  template <std::integral... Ints>
    requires(sizeof...(Ints) == Rank)
  SUNDOG_INLINE auto operator()(Ints... indices) const {
    const Index<Rank> index(indices...);
    return f(windows.template open<W, I>(index)...);
  }

  F f;
  ArrayWindows<Shape, Rank, sizeof...(W)> windows;
};

/// Takes one ghost of a WallJob through its wall.
template <class T, int Rank, class F>
struct WallBody {
  template <std::integral... Ints>
    requires(sizeof...(Ints) == Rank)
  SUNDOG_INLINE void operator()(Ints... indices) const {
    const Index<Rank> ghost(indices...);
    T& cell = *ghosts.template at<T>(ghost);
    if (job.reflection != nullptr) {
      constexpr CellType type = cell_type<T>();
      return reflect_cell(type, reinterpret_cast<std::byte*>(&cell), job.reflection,
                          job.reflection + sizeof(T));
    }
    Index<Rank> told;
    for (int axis = 0; axis < Rank; ++axis) {
      const int wide = 3 - Rank + axis;
      told[axis] =
          job.index[wide] + (ghost[axis] - job.ghosts.box.low[wide]) * job.index_step[wide];
    }
    const T image = cell;
    cell = static_cast<T>(f(image, told, job.step));
  }

  F f;
  WallJob job;
  LoopArray<Rank> ghosts;
};

/// See HostKernels::wall.
template <class T, int Rank, class F>
void host_wall(const void* functor, std::byte* cell, const Index<3>& ghost, std::int64_t step) {
  const T image = *reinterpret_cast<const T*>(cell);
  *reinterpret_cast<T*>(cell) =
      static_cast<T>((*static_cast<const F*>(functor))(image, narrow<Rank>(ghost), step));
}

/// Calls the function of a `once`.
template <class F>
struct OnceBody {
  static constexpr bool may_stop = !std::is_void_v<std::invoke_result_t<const F&, std::int64_t>>;

  SUNDOG_INLINE bool goes_on() const {
    if constexpr (may_stop) {
      return static_cast<bool>(f(step));
    } else {
      f(step);
      return true;
    }
  }

  /// As a loop of one point.
  SUNDOG_INLINE void operator()(int /*point*/) const {
    [[maybe_unused]] const bool stops = !goes_on();
    if constexpr (may_stop) *ends[0] = *ends[1] = stops;
  }

  F f;
  std::int64_t step;
  bool* ends[2] = {};
};

}  // namespace sundog::detail::inline stencil
