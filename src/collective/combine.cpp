#include "collective/combine.hpp"

#include <algorithm>
#include <cstring>

#include <sundog/view/host_threads.hpp>

namespace sundog::detail::collective {
namespace {

/// A tile is combined in the first-level cache, and then copied to the targets.
constexpr std::size_t tile_bytes = 4096;
constexpr std::size_t bytes_per_thread = 1 << 20;

/// A run of a Combination's elements.
struct Stretch {
  const Combination& combination;
  std::size_t begin;
  std::size_t end;
};

template <class T>
const T* elements(const Combination::Source& source, std::size_t first) {
  return reinterpret_cast<const T*>(source.data) + first;
}

void copy_to_targets(const Combination& combination, std::size_t offset, const void* from,
                     std::size_t bytes) {
  for (std::byte* target : combination.targets) {
    if (target + offset != from) std::memcpy(target + offset, from, bytes);
  }
}

/// Joins `count` elements of all the sources into `result`, by way of `tile`.
template <class Arithmetic, class Partial, class Join>
void join_tile(Arithmetic arithmetic, Join join, const Combination& combination, std::size_t first,
               std::size_t count, Partial* tile, Partial* result) {
  using Value = typename Arithmetic::Value;
  constexpr bool widens = !std::is_same_v<Value, Partial>;
  const auto& sources = combination.sources;

  const Partial* left = tile;
  if (widens && !sources[0].partial) {
    const auto* values = elements<Value>(sources[0], first);
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) tile[i] = arithmetic.widen(values[i]);
  } else {
    left = elements<Partial>(sources[0], first);
  }
  for (std::size_t s = 1; s < sources.size(); ++s, left = tile) {
    Partial* to = s + 1 == sources.size() ? result : tile;
    if (widens && !sources[s].partial) {
      const auto* right = elements<Value>(sources[s], first);
#pragma omp simd
      for (std::size_t i = 0; i < count; ++i) to[i] = join(left[i], arithmetic.widen(right[i]));
    } else {
      const auto* right = elements<Partial>(sources[s], first);
#pragma omp simd
      for (std::size_t i = 0; i < count; ++i) to[i] = join(left[i], right[i]);
    }
  }
}

template <class Arithmetic>
void combine_tiles(Arithmetic arithmetic, const Stretch& stretch) {
  using Value = typename Arithmetic::Value;
  using Partial = typename Arithmetic::Partial;
  constexpr std::size_t tile_size = tile_bytes / sizeof(Partial);
  const Combination& combination = stretch.combination;
  const bool converts = combination.finish && arithmetic.converts();
  const std::size_t width = converts ? sizeof(Value) : sizeof(Partial);

  alignas(64) Partial tile[tile_size];
  for (std::size_t first = stretch.begin; first < stretch.end; first += tile_size) {
    const std::size_t count = std::min(tile_size, stretch.end - first);
    std::byte* result = combination.targets[0] + first * width;
    arithmetic.with_join([&](auto join) {
      join_tile(arithmetic, join, combination, first, count, tile,
                converts ? tile : reinterpret_cast<Partial*>(result));
    });
    if (converts) {
      auto* values = reinterpret_cast<Value*>(result);
#pragma omp simd
      for (std::size_t i = 0; i < count; ++i) values[i] = arithmetic.finish(tile[i]);
    }
    copy_to_targets(combination, first * width, result, count * width);
  }
}

#ifdef __x86_64__
template <class Arithmetic>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl"),
  gnu::flatten]] void combine_avx512(Arithmetic arithmetic, const Stretch& stretch) {
  combine_tiles(arithmetic, stretch);
}

template <class Arithmetic>
[[gnu::target("avx2"), gnu::flatten]] void combine_avx2(Arithmetic arithmetic,
                                                        const Stretch& stretch) {
  combine_tiles(arithmetic, stretch);
}
#endif

template <class Arithmetic>
void combine_stretch(Arithmetic arithmetic, const Stretch& stretch) {
  const Combination& combination = stretch.combination;
  if (combination.sources.size() == 1) {
    constexpr std::size_t width = sizeof(typename Arithmetic::Value);
    const std::size_t end = stretch.end * width;
    const std::size_t step = combination.targets.size() == 1 ? end : 4 * tile_bytes;
    for (std::size_t at = stretch.begin * width; at < end; at += step) {
      copy_to_targets(combination, at, combination.sources[0].data + at, std::min(step, end - at));
    }
    return;
  }
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl")) {
    return combine_avx512(arithmetic, stretch);
  }
  if (__builtin_cpu_supports("avx2")) return combine_avx2(arithmetic, stretch);
#endif
  combine_tiles(arithmetic, stretch);
}

void combine(const Reduction& reduction, const Stretch& stretch) {
  with_arithmetic(reduction, [&](auto arithmetic) { combine_stretch(arithmetic, stretch); });
}

}  // namespace

void combine_on_host(const Reduction& reduction, const Combination& combination) {
  const std::size_t count = combination.count;
  const std::size_t bytes = count * widths_of(reduction).value * combination.sources.size();
  if (bytes < 2 * bytes_per_thread) return combine(reduction, {combination, 0, count});

  const auto threads = std::min<std::size_t>(current_threads(), bytes / bytes_per_thread);
  fork(static_cast<int>(threads), [&](int part, int parts) {
    const std::size_t share = (count / parts / tile_bytes + 1) * tile_bytes;
    combine(reduction, {combination, part * share, std::min(count, (part + 1) * share)});
  });
}

}  // namespace sundog::detail::collective
