#pragma once

#include <cstdint>
#include <type_traits>

#include <sundog/exec/combine.hpp>
#include <sundog/exec/exact_sum.hpp>
#include <sundog/exec/feed.hpp>
#include <sundog/exec/host_loop.hpp>
#include <sundog/exec/reducers.hpp>
#include <sundog/view/memory.hpp>

namespace sundog::detail {

/// A cut of a domain that depends on its size alone. Each chunk is reduced by one thread, and the
/// chunks are joined in order, so the result is the same on any number of threads.
class Chunks {
 public:
  explicit Chunks(std::int64_t points);
  /// At most `most` chunks, for a reducer whose result doesn't depend on the order.
  Chunks(std::int64_t points, int most);

  std::int64_t count() const { return count_; }
  std::int64_t begin(std::int64_t chunk) const { return chunk * size_; }
  std::int64_t end(std::int64_t chunk) const {
    return chunk + 1 < count_ ? begin(chunk + 1) : points_;
  }

 private:
  std::int64_t points_;
  std::int64_t size_;
  std::int64_t count_;
};

/// Room for one accumulator for each chunk.
template <class Accumulator>
class Partials {
 public:
  explicit Partials(const Chunks& chunks)
      : block_(MemoryKind::host, chunks.count() * sizeof(Accumulator), "partial results",
               Initial::uninitialized) {}

  Accumulator& operator[](std::int64_t chunk) const {
    return reinterpret_cast<Accumulator*>(block_.data())[chunk];
  }

 private:
  Allocation block_;
};

template <class Where, class R, class Body, class Row, class Counter>
void feed(Returns<Where>, const R& reducer, const Body& body, const Row& row, Counter i,
          typename R::value_type& accumulator) {
  detail::add(reducer, accumulator, row.call(body, i), location_of<Where>(row.index(i)));
}

template <std::size_t... Place, class R, class Body, class Row, class Counter>
void feed(Updates<std::index_sequence<Place...>>, const R&, const Body& body, const Row& row,
          Counter i, typename R::value_type& accumulator) {
  row.call(body, i, slot<Place>(accumulator)...);
}

/// Enough independent accumulators to fill eight AVX2 registers; a power of two.
template <class Accumulator>
inline constexpr int lanes_for = sizeof(Accumulator) <= 4    ? 64
                                 : sizeof(Accumulator) <= 16 ? 32
                                                             : 1;

/// Joins the lanes into the first, by halves.
template <int Count, class R>
void fold_lanes(const R& reducer, typename R::value_type* lanes) {
  if constexpr (Count > 1) {
    for (int lane = 0; lane < Count / 2; ++lane) reducer.join(lanes[lane], lanes[lane + Count / 2]);
    fold_lanes<Count / 2>(reducer, lanes);
  }
}

/// Reduces one chunk. Neighbouring points go to different accumulators, which lets the compiler
/// use vectors without changing the order of any one's operations.
template <class Feed, class R>
struct ChunkReducer {
  static constexpr bool any_order = false;

  template <class Body, class Stretch>
  static typename R::value_type run(const R& reducer, const Body& body, const Stretch& stretch) {
    using Accumulator = typename R::value_type;
    constexpr int width = lanes_for<Accumulator>;
    Accumulator lanes[width];
    for (Accumulator& lane : lanes) reducer.init(lane);
    Accumulator rest = identity(reducer);
    stretch.for_each_row([&](const auto& row) {
      auto i = row.begin();
      if constexpr (width > 1) {
        for (std::int64_t group = row.size / width; group > 0; --group, i += width) {
          for (int lane = 0; lane < width; ++lane) {
            feed(Feed{}, reducer, body, row, i + lane, lanes[lane]);
          }
        }
      }
      for (const auto end = row.end(); i < end; ++i) feed(Feed{}, reducer, body, row, i, rest);
    });
    fold_lanes<width>(reducer, lanes);
    reducer.join(rest, lanes[0]);
    return rest;
  }
};

/// MinLoc and MaxLoc find a batch's best value with vectors, and its place only if it may win.
template <class Point, class T, class Where, bool Least>
  requires std::is_arithmetic_v<T>
struct ChunkReducer<Returns<Point>, LocatedOf<T, Where, Least>> {
  using R = LocatedOf<T, Where, Least>;
  using Best = typename R::Best;
  static constexpr bool any_order = true;
  static constexpr int width = lanes_for<T>;
  static constexpr int most_groups = 64;

  template <class Body, class Stretch>
  static Located<T, Where> run(const R& reducer, const Body& body, const Stretch& stretch) {
    Located<T, Where> best = identity(reducer);
    stretch.for_each_row([&](const auto& row) {
      auto i = row.begin();
      for (std::int64_t left = row.size / width; left > 0; left -= most_groups) {
        const int groups = left < most_groups ? static_cast<int>(left) : most_groups;
        take_batch(best, body, row, i, groups);
        i += groups * width;
      }
      for (; i < row.end(); ++i) feed(Returns<Point>{}, reducer, body, row, i, best);
    });
    return best;
  }

  template <class Body, class Row, class Counter>
  static void take_batch(Located<T, Where>& best, const Body& body, const Row& row, Counter first,
                         int groups) {
    alignas(64) T values[most_groups][width];
    T lanes[width];
    for (T& lane : lanes) Best{}.init(lane);
    for (int group = 0; group < groups; ++group) {
      for (int lane = 0; lane < width; ++lane) {
        values[group][lane] = static_cast<T>(row.call(body, first + group * width + lane));
        Best{}.join(lanes[lane], values[group][lane]);
      }
    }
    T folded[width];
    for (int lane = 0; lane < width; ++lane) folded[lane] = lanes[lane];
    fold_lanes<width>(Best{}, folded);
    if (Best::beats(best.value, folded[0])) return;
    for (int lane = 0; lane < width; ++lane) {
      if (lanes[lane] != folded[0]) continue;
      int group = 0;
      while (group < groups && values[group][lane] != folded[0]) ++group;
      if (group == groups) continue;  // the lane saw nothing but NaN
      R{}.add(best, values[group][lane],
              location_of<Where>(row.index(first + group * width + lane)));
    }
  }
};

/// ExactSum gathers values, and hands them to compiled code by the batch.
template <class Point, class Real>
struct ChunkReducer<Returns<Point>, ExactSumOf<Real>> {
  static constexpr bool any_order = true;

  template <class Body, class Counter, int FastAxis, int Rank>
  static ExactAccumulator run(const ExactSumOf<Real>&, const Body& body,
                              const Stretch<Counter, FastAxis, Rank>& stretch) {
    using T = std::conditional_t<std::same_as<ValueOf<Body, Rank>, float>, float, double>;
    ExactAccumulator sum;
    alignas(64) T values[exact_batch];
    int held = 0;
    stretch.for_each_row([&](const auto& row) {
      Counter i = row.begin();
      for (std::int64_t left = row.size; left > 0;) {
        const int count = left < exact_batch - held ? static_cast<int>(left) : exact_batch - held;
        T* const next = values + held;
        for (int k = 0; k < count; ++k) next[k] = static_cast<T>(row.call(body, i + k));
        i += count;
        left -= count;
        held += count;
        if (held == exact_batch) add_exactly(sum, values, std::exchange(held, 0));
      }
    });
    add_exactly(sum, values, held);
    return sum;
  }
};

/// The accumulator of a whole box.
template <class Counter, int FastAxis, class Feed, OnHost Exec, int Rank, class R, class Body>
typename R::value_type launch_reduce(const Exec& exec, const Loop&, const Box<Rank>& box,
                                     const R& reducer, const Body& shared_body) {
  using Reduce = ChunkReducer<Feed, R>;
  typename R::value_type total = identity(reducer);
  if (box.empty()) return total;
  const Chunks chunks =
      Reduce::any_order ? Chunks(box.size(), exec.concurrency()) : Chunks(box.size());
  const Partials<typename R::value_type> partials(chunks);
  fork_on(exec, chunks.count(), [&](int part, int parts) {
    const Body& body = borrow(shared_body);
    const std::int64_t end = share_start(chunks.count(), part + 1, parts);
    for (std::int64_t chunk = share_start(chunks.count(), part, parts); chunk < end; ++chunk) {
      partials[chunk] = Reduce::run(
          reducer, body,
          Stretch<Counter, FastAxis, Rank>{box, chunks.begin(chunk), chunks.end(chunk)});
    }
  });
  for (std::int64_t chunk = 0; chunk < chunks.count(); ++chunk)
    reducer.join(total, partials[chunk]);
  return total;
}

/// Reduces a box into one target for each part of a Combined reducer.
template <class Counter, int FastAxis, std::size_t... Place, OnHost Exec, int Rank, class R,
          class Body, class... Result>
void launch_reduce_into(std::index_sequence<Place...> places, const Exec& exec, const Loop& loop,
                        const Box<Rank>& box, const R& reducer, const Body& body,
                        const Target<Result>&... targets) {
  const auto results = reducer.finish(
      launch_reduce<Counter, FastAxis, Updates<decltype(places)>>(exec, loop, box, reducer, body));
  (targets.store(slot<Place>(results)), ...);
}

}  // namespace sundog::detail
