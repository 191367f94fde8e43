#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <type_traits>

#include <sundog/core/detail/processor.hpp>
#include <sundog/exec/detail/hot_loop.hpp>
#include <sundog/stencil/detail/host_jobs.hpp>
#include <sundog/stencil/detail/host_planes.hpp>
#include <sundog/stencil/detail/update.hpp>

// The one CPU kernel: a step over a box, vectorised along rows. It is compiled for each vector
// width, and chosen when the program runs, so that a build needs no -march to be fast.

#ifdef __clang__
#define SUNDOG_WIDEST "avx512f,avx512vl,avx512bw,avx512dq"), min_vector_width(512
#else
#define SUNDOG_WIDEST "avx512f,avx512vl,avx512bw,avx512dq,prefer-vector-width=512"
#endif

namespace sundog::detail::inline stencil {

struct ColumnSpan {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// Cuts a row into runs of whole vectors. Each ragged end becomes one vector, which overlaps the
/// aligned middle; only short rows leave cells to do singly.
struct RowSpans {
  RowSpans(const HostSweep& sweep, std::int64_t vector_cells, bool may_overlap) {
    const std::int64_t columns = sweep.extents[2];
    const std::int64_t head = std::min(-sweep.past_aligned & (vector_cells - 1), columns);
    const std::int64_t middle = (columns - head) & -vector_cells;
    const std::int64_t tail = columns - head - middle;
    const auto add_end = [&](ColumnSpan cells, std::int64_t vector_first) {
      if (cells.count == 0) return;
      if (may_overlap && columns >= vector_cells) {
        vectors[vector_spans++] = {vector_first, vector_cells};
      } else {
        singles[single_spans++] = cells;
      }
    };
    if (sweep.end_column) singles[single_spans++] = {columns, 1};
    add_end({0, head}, 0);
    if (!sweep.in_place && middle > 0) vectors[vector_spans++] = {head, middle};
    add_end({head + middle, tail}, columns - vector_cells);
    // In place, the ends must be computed before the middle overwrites what they read.
    if (sweep.in_place) held_back = vector_spans;
    if (sweep.in_place && middle > 0) vectors[vector_spans++] = {head, middle};
  }

  ColumnSpan vectors[3];
  ColumnSpan singles[3];
  int vector_spans = 0;
  int single_spans = 0;
  int held_back = 0;  ///< the first so many vectors are stored only after the rest of the row
};

/// The state of a sweep. It is made inside the kernel, where the compiler keeps it in registers.
template <class U, class In = std::make_integer_sequence<int, U::inputs>,
          class Out = std::make_integer_sequence<int, U::outputs>>
class BoxSweep;

template <class U, int... I, int... O>
class BoxSweep<U, std::integer_sequence<int, I...>, std::integer_sequence<int, O...>> {
  using Forms = UpdateForms<U>;
  static constexpr int rank = U::rank;

  template <int N>
  static constexpr bool stages_input = !Forms::inputs[N].is_whole();
  template <int N>
  static constexpr bool stages_output = !Forms::outputs[N].is_whole();
  template <class T, bool Staged>
  using PartOf = std::conditional_t<!Staged, T, typename StagedCell<T, rank>::Part>;
  template <int N>
  using OutputPart = PartOf<typename U::template Output<N>, stages_output<N>>;
  using Frames = std::tuple<
      WindowFrame<typename U::template WindowAt<I>, typename U::shape, Forms::frame_of(I)>...>;

 public:
  static constexpr std::int64_t vector_cells = std::max(std::bit_floor(64 / Forms::narrowest), 8U);

  /// One vector of each part of output N, in two planes.
  template <int N>
  struct Vectors {
    // NOLINTNEXTLINE(modernize-use-equals-default): a tuple would then zero the cells first.
    SUNDOG_ALWAYS Vectors() {}
    OutputPart<N> planes[2][Forms::outputs[N].parts * vector_cells];
  };
  using Buffer = std::tuple<Vectors<O>...>;

  /// `ends` has room for the two ends of a row that is updated in place.
  SUNDOG_ALWAYS BoxSweep(const void* functor, const HostSweep& sweep, Buffer* ends)
      : f_(*static_cast<const typename U::Functor*>(functor)),
        first_(sweep.first),
        step_(sweep.step),
        rows_(rank == 3 ? sweep.extents[1] : 1),
        end_column_(sweep.extents[2]),
        lacking_inputs_{sweep.lacking_inputs[0], sweep.lacking_inputs[1], sweep.lacking_inputs[2]},
        lacking_outputs_(sweep.lacking_outputs),
        callback_(sweep.callback),
        stretch_((sweep.stretch + vector_cells - 1) & -vector_cells),
        ends_(ends) {
    (std::get<I>(in_).start(sweep.inputs[I]), ...);
    (std::get<O>(out_).start(sweep.outputs[O]), ...);
  }

  /// Computes the next Count planes, the first of which is `plane`.
  template <int Count>
  SUNDOG_ALWAYS void advance(std::int64_t plane, const RowSpans& spans) {
    take_planes<Count>();
    for (std::int64_t row = 0; row < rows_; ++row) {
      for (int span = 0; SUNDOG_DETAIL_LONG(span < spans.vector_spans); ++span) {
        for (ColumnSpan left = spans.vectors[span];; callback_->after_stretch(Count)) {
          const std::int64_t count = std::min(left.count, stretch_);
          const CellSite<rank> site = go_to<Count>(plane, row, left.first);
          if (span < spans.held_back) divert<Count>(~FieldSet{0}, ends_[span]);
          update_vectors<Count>(site, count & -vector_cells);  // needs no tail
          if (count == left.count) break;
          left = {left.first + count, left.count - count};
        }
      }
      for (int span = 0; span < spans.held_back; ++span) {
        store<Count>(ends_[span], [&](const auto& planes, int p) SUNDOG_ALWAYS {
          return planes.address(p, row, spans.vectors[span].first);
        });
      }
      for (int span = 0; span < spans.single_spans && Count == 1; ++span) {
        update_singles(plane, row, spans.singles[span]);
      }
      if (callback_ != nullptr) callback_->after_rows(Count);
    }
  }

  /// See HostKernels::find_passed_along.
  SUNDOG_ALWAYS unsigned find_passed_along() {
    take_planes<1>();
    const CellSite<rank> site = go_to<1>(0, 0, 0);
    unsigned found = 0;
    compute<0>(site, 0, 0, [&](auto o, const auto& value) SUNDOG_ALWAYS {
      static_for<pass_along_candidates<U>.count>([&](auto n) SUNDOG_ALWAYS {
        constexpr OutputAlias pair = pass_along_candidates<U>.list[n];
        if constexpr (pair.output == o) {
          constexpr int middle = U::template WindowAt<pair.state>::planes / 2;
          const bool same = same_cell(value, *std::get<pair.state>(in_).place(middle));
          if (__builtin_constant_p(same) && same) found |= 1U << n;
        }
      });
    });
    return found;
  }

 private:
  template <int Count>
  SUNDOG_ALWAYS void take_planes() {
    (std::get<I>(in_).template take<Count>(), ...);
    (std::get<O>(out_).template take<Count>(), ...);
  }

  /// Makes this the place that cells are counted from.
  template <int Count>
  SUNDOG_ALWAYS CellSite<rank> go_to(std::int64_t plane, std::int64_t row, std::int64_t column) {
    (std::get<I>(in_).template go_to<Count>(row, column), ...);
    (std::get<O>(out_).template go_to<Count>(row, column), ...);
    CellSite<rank> site{narrow<rank>(first_), step_};
    if constexpr (rank > 1) site.index[0] += plane;
    if constexpr (rank > 2) site.index[1] += row;
    site.index[rank - 1] += column;
    return site;
  }

  /// Has these outputs' cells go to a buffer. Split ones lie in rings, and never need that.
  template <int Count>
  SUNDOG_ALWAYS void divert(FieldSet outputs, Buffer& buffer) {
    if constexpr (Forms::whole_outputs) {
      static_for<U::outputs * Count>([&](auto n) SUNDOG_ALWAYS {
        constexpr int o = n / Count;
        if (outputs >> o & 1)
          std::get<o>(out_).divert(n % Count, std::get<o>(buffer).planes[n % Count]);
      });
    }
  }

  /// Copies a buffer to where `target(planes, plane)` says, for each output.
  template <int Count, class Target>
  SUNDOG_ALWAYS void store(const Buffer& buffer, const Target& target) const {
    static_for<U::outputs * Count>([&](auto n) SUNDOG_ALWAYS {
      constexpr int o = n / Count;
      constexpr std::int64_t stride = StagedCell<typename U::template Output<o>, rank>::part_stride;
      OutputPart<o>* to = target(std::get<o>(out_), n % Count);
      SUNDOG_UNROLL
      for (int part = 0; part < Forms::outputs[o].parts; ++part) {
        std::memcpy(to + part * stride, std::get<o>(buffer).planes[n % Count] + part * vector_cells,
                    vector_cells * sizeof *to);
      }
    });
  }

  template <int N, class... Stride>
  SUNDOG_ALWAYS static void put(OutputPart<N>* place, const typename U::template Output<N>& value,
                                Stride... stride) {
    if constexpr (std::is_same_v<OutputPart<N>, bool>) {
      *reinterpret_cast<unsigned char*>(place) = value ? 1 : 0;  // which g++ can vectorise
    } else if constexpr (!stages_output<N>) {
      *place = value;
    } else {
      StagedCell<typename U::template Output<N>, rank>::store(place, value, stride...);
    }
  }

  /// Left to clang's inliner, this is simplified twice: one round leaves many cells in memory.
  template <int Count>
#ifndef __clang__
  SUNDOG_ALWAYS
#endif
      void update_vectors(const CellSite<rank>& site, std::int64_t count) const {
#ifdef __clang__
    // Told that the turns are independent, clang would share an update's local arrays between the
    // lanes. It can prove as much for stores to a local buffer.
    for (std::int64_t first = 0; SUNDOG_DETAIL_LONG(first < count); first += vector_cells) {
      Buffer buffer;
#pragma clang loop vectorize(enable) interleave(disable) unroll(disable)
      for (std::int64_t lane = 0; lane < vector_cells; ++lane) {
        update<Count>(site, first + lane, 0, [&](auto o, int p, const auto& value) SUNDOG_ALWAYS {
          put<o>(std::get<o>(buffer).planes[p] + lane, value, vector_cells);
        });
      }
      store<Count>(
          buffer, [&](const auto& planes, int p) SUNDOG_ALWAYS { return planes.place(p) + first; });
    }
#else
    for_turns<Turns::independent, std::int64_t>(
        0, count, [&](std::int64_t cell) SUNDOG_ALWAYS { update_in_place<Count>(site, cell, 0); });
#endif
  }

  SUNDOG_ALWAYS void update_singles(std::int64_t plane, std::int64_t row, const ColumnSpan& span) {
    const CellSite<rank> site = go_to<1>(plane, row, span.first);
    const bool at_end = span.first == end_column_;
    if (at_end) divert<1>(lacking_outputs_, ends_[0]);
    for (std::int64_t cell = 0; cell < span.count; ++cell) {
      update_in_place<1>(site, cell, at_end ? lacking_inputs_[2] : 0);
      asm volatile("");  // keeps the compiler from vectorising a loop this short
    }
  }

  template <int Count>
  SUNDOG_ALWAYS void update_in_place(const CellSite<rank>& from, std::int64_t cell,
                                     FieldSet lacking_column) const {
    update<Count>(from, cell, lacking_column, [&](auto o, int p, const auto& value) SUNDOG_ALWAYS {
      put<o>(std::get<o>(out_).place(p) + cell, value);
    });
  }

  /// All cells are computed before any is stored, so that the compiler can share their loads.
  template <int Count, class Store>
  SUNDOG_ALWAYS void update(const CellSite<rank>& from, std::int64_t cell, FieldSet lacking_column,
                            const Store& store) const {
    compute<0>(from, cell, lacking_column, [&](auto o, const auto& value) SUNDOG_ALWAYS {
      if constexpr (Count == 2 && o == 0) {
        compute<1>(from, cell, lacking_column,
                   [&](auto p, const auto& second) SUNDOG_ALWAYS { store(p, 1, second); });
      }
      store(o, 0, value);
    });
  }

  template <int Later, class Store>
  SUNDOG_ALWAYS void compute(CellSite<rank> site, std::int64_t cell, FieldSet lacking_column,
                             const Store& store) const {
    site.index[0] += Later;
    site.index[rank - 1] += cell;
    Frames frames;
    const auto window = [&](auto i) SUNDOG_ALWAYS {
      CellSite<rank> own = site;
      if constexpr (rank > 2) own.index[0] -= static_cast<int>(lacking_inputs_[0] >> i & 1);
      if constexpr (rank > 1) own.index[rank - 2] -= static_cast<int>(lacking_inputs_[1] >> i & 1);
      own.index[rank - 1] -= static_cast<int>(lacking_column >> i & 1);
      return std::get<i>(frames).open(std::get<i>(in_), Later, cell, own);
    };
    U::run(f_, window, store);
  }

  // Copies, which the compiler can see that no store to a field changes.
  typename U::Functor f_;
  Index<3> first_;
  std::int64_t step_;
  std::int64_t rows_;
  std::int64_t end_column_;
  FieldSet lacking_inputs_[3];
  FieldSet lacking_outputs_;
  RowCallback* callback_;
  std::int64_t stretch_;
  Buffer* ends_;
  std::tuple<HostPlanes<PartOf<typename U::template Input<I>, stages_input<I>>,
                        U::template WindowAt<I>::planes>...>
      in_;
  std::tuple<HostPlanes<OutputPart<O>, 1>...> out_;
};

/// Two planes at once share loads. Five points of a plain number have too few for that to pay, and
/// systems and the widest updates need too many registers.
template <class U>
constexpr bool pairs_planes(int registers) {
  if (U::rank == 1 || U::radius == 0 || U::radius > 4 || UpdateForms<U>::output_parts > 3) {
    return false;
  }
  if (U::rank == 3) return U::radius < 4 || registers > 16;
  return U::corners || U::radius > 1 || !std::is_arithmetic_v<typename U::template Input<0>>;
}

template <class U, int Registers = 16>
SUNDOG_ALWAYS inline void sweep_box(const void* functor, const HostSweep& sweep) {
  typename BoxSweep<U>::Buffer ends[2];
  asm("" : "=m"(ends));  // or g++ warns that they might be read before they are written
  BoxSweep<U> box(functor, sweep, ends);
  const RowSpans spans(sweep, BoxSweep<U>::vector_cells,
                       !sweep.in_place || UpdateForms<U>::whole_outputs);
  const std::int64_t planes = sweep.extents[march_axis(U::rank)];
  std::int64_t plane = 0;
  if constexpr (pairs_planes<U>(Registers)) {
    for (; plane + 2 <= planes && spans.single_spans == 0; plane += 2) {
      box.template advance<2>(plane, spans);
    }
  }
  for (; plane < planes; ++plane) box.template advance<1>(plane, spans);
}

template <class U>
SUNDOG_DETAIL_HOT_LOOP unsigned find_passed_along(const void* functor, const HostSweep& sweep) {
  return BoxSweep<U>(functor, sweep, nullptr).find_passed_along();
}

template <class U>
SUNDOG_DETAIL_HOT_SWEEP void host_step(const void* functor, const HostSweep& sweep) {
  sweep_box<U>(functor, sweep);
}

#if defined(__x86_64__) && defined(__OPTIMIZE__) && !SUNDOG_CHECKED && !SUNDOG_DETAIL_SANITIZED
template <class U>
SUNDOG_DETAIL_HOT_SWEEP
    __attribute__((target("avx2"))) void host_step_avx2(const void* functor,
                                                        const HostSweep& sweep) {
  sweep_box<U>(functor, sweep);
}

template <class U>
SUNDOG_DETAIL_HOT_SWEEP __attribute__((target(SUNDOG_WIDEST))) void host_step_avx512(
    const void* functor, const HostSweep& sweep) {
  sweep_box<U, 32>(functor, sweep);
}

template <class U>
auto fastest_host_step() {
  if (has_avx512()) return host_step_avx512<U>;
  return has_avx2() ? host_step_avx2<U> : host_step<U>;
}
#else
template <class U>
auto fastest_host_step() {
  return host_step<U>;
}
#endif

}  // namespace sundog::detail::inline stencil

#undef SUNDOG_WIDEST
