#pragma once

#include <exception>

#include <sundog/core/macros.hpp>

// How the host's loops and stencils get the compiler to vectorise a body as it is written. The
// flags that the CMake target hands on do the rest: see cmake/Vectorise.cmake.

#if defined(__clang__)
// A body that can't be vectorised is no mistake.
#pragma clang diagnostic ignored "-Wpass-failed"
/// Marks the function that holds such a loop.
#define SUNDOG_DETAIL_HOT_LOOP __attribute__((flatten))
/// The same for a stencil's loop, whose body may be thousands of operations without a branch.
#define SUNDOG_DETAIL_HOT_SWEEP SUNDOG_DETAIL_HOT_LOOP
/// Marks a function between that one and the loop, since clang flattens only one level of calls.
#define SUNDOG_DETAIL_ON_THE_WAY __attribute__((always_inline))
/// Wraps the loop's condition. clang inlines a body's large helpers only into loops this long.
#define SUNDOG_DETAIL_LONG(condition) __builtin_expect_with_probability(condition, true, 0.999999)
#elif defined(__OPTIMIZE__) && !SUNDOG_DETAIL_SANITIZED
// -O2 would neither unroll a body's loops nor vectorise its branches, and a load that has sunk into
// a branch would need a mask. No result changes.
#define SUNDOG_DETAIL_VECTORISED "O3", "no-tree-sink", "simd-cost-model=dynamic"
#define SUNDOG_DETAIL_HOT_LOOP __attribute__((flatten, optimize(SUNDOG_DETAIL_VECTORISED)))
// On x86, g++ would keep the source's order, where a processor can't see from one long chain of
// divisions and roots to the next.
#define SUNDOG_DETAIL_HOT_SWEEP \
  __attribute__((flatten, optimize(SUNDOG_DETAIL_VECTORISED, "schedule-insns", "sched-pressure")))
#define SUNDOG_DETAIL_ON_THE_WAY
#define SUNDOG_DETAIL_LONG(condition) (condition)
#else
// Under a sanitizer nothing vectorises, and a flattened kernel would take minutes to compile.
#define SUNDOG_DETAIL_HOT_LOOP
#define SUNDOG_DETAIL_HOT_SWEEP
#define SUNDOG_DETAIL_ON_THE_WAY
#define SUNDOG_DETAIL_LONG(condition) (condition)
#endif

namespace sundog::detail::inline exec {

enum class Turns { in_order, independent };

#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wopenmp-simd"  // a body that can't be vectorised is no mistake
#endif

/// Calls `body(i)` for each i from `begin` up to `end`, or until a call throws.
template <Turns Order, class Counter, class Body>
__attribute__((always_inline)) inline void for_turns(Counter begin, Counter end, const Body& body) {
  if constexpr (Order == Turns::in_order) {
    for (Counter i = begin; SUNDOG_DETAIL_LONG(i < end); ++i) body(i);
  } else {
#ifdef __clang__
    // Told that the turns are independent, clang would share a body's local arrays between the
    // lanes. So it is only asked to vectorise, and not to unroll a short loop first.
#pragma clang loop vectorize(enable) interleave_count(2) unroll(disable)
    for (Counter i = begin; SUNDOG_DETAIL_LONG(i < end); ++i) body(i);
#else
    // g++ turns tangled branches into vector selections only in a simd loop, which no exception may
    // leave. The handler vanishes if the body can't throw.
    std::exception_ptr error;
    // `error` lies in memory, which a store of a byte might change, so only a loop that may throw
    // looks at it. With the flag alone, g++ would warn of such a loop where no pragma reaches.
    bool has_failed = false;
    const auto guarded = [&](Counter i) __attribute__((always_inline)) {
      try {
        if (__builtin_constant_p(has_failed) ? !has_failed : !error) body(i);
      } catch (...) {
        error = std::current_exception();
        has_failed = true;
      }
    };
#pragma omp simd
    for (Counter i = begin; i < end; ++i) guarded(i);
    if (has_failed) std::rethrow_exception(error);
#endif
  }
}

#pragma GCC diagnostic pop

}  // namespace sundog::detail::inline exec
