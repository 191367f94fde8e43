#pragma once

#include <cstddef>
#include <cstdint>

#include <sundog/stencil/detail/jobs.hpp>

// What the CPU engine tells its kernel.
namespace sundog::detail::inline stencil {

/// Walks through the planes of an array, or of a ring of planes.
struct PlaneCursor {
  std::byte* at;
  std::int64_t plane_bytes;
  std::int64_t row_bytes;
  std::byte* ring_end;
  std::int64_t ring_bytes;  ///< 0 for an array

  __attribute__((always_inline)) std::byte* next() {
    std::byte* plane = at;
    at += plane_bytes;
    if (at >= ring_end) at -= ring_bytes;
    return plane;
  }
};

/// Called as a sweep goes along, so that the engine can keep memory busy while it computes.
class RowCallback {
 public:
  /// The same row of `count` planes is done.
  virtual void after_rows(int count) = 0;
  /// A stretch of those rows is done, and more follows.
  virtual void after_stretch(int count) = 0;

 protected:
  ~RowCallback() = default;
};

/// One step over a box, on one thread. Cursors start at the box's low corner, an input's `radius`
/// planes before.
struct HostSweep {
  Index<3> first;  ///< the index that the update is told for that corner
  Index<3> extents;
  std::int64_t past_aligned = 0;  ///< the columns from an aligned one to that corner
  std::int64_t step = 0;
  bool in_place = false;    ///< an output is also an input, so no cell may be stored twice
  bool end_column = false;  ///< an end point follows each row; `extents` leaves it out
  /// The inputs whose index is one less: all over the box on axes 0 and 1, and at the end column.
  FieldSet lacking_inputs[3] = {};
  FieldSet lacking_outputs = 0;  ///< those that mustn't be stored at the end column
  const PlaneCursor* inputs = nullptr;
  const PlaneCursor* outputs = nullptr;
  RowCallback* callback = nullptr;
  std::int64_t stretch = whole_rows;  ///< about how many columns lie between its calls

  static constexpr std::int64_t whole_rows = std::int64_t{1} << 62;
};

struct HostKernels {
  void (*step)(const void* functor, const HostSweep&) = nullptr;
  /// A bit for each candidate that the compiler has proved to be passed along. It computes the
  /// sweep's first cell, and stores nothing. Null if there are no candidates.
  unsigned (*find_passed_along)(const void* functor, const HostSweep&) = nullptr;
  /// Of a `wall` in a list of stages: turns a ghost's image into its value.
  void (*wall)(const void* functor, std::byte* cell, const Index<3>& ghost,
               std::int64_t step) = nullptr;
};

}  // namespace sundog::detail::inline stencil
