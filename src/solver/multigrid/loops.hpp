#pragma once

#include <cstdint>

#include <sundog/exec/exact_sum.hpp>
#include <sundog/grid/reduce.hpp>
#include <sundog/stencil/detail/make_stages.hpp>

// What multigrid's loops over three axes share, in any space.
namespace sundog::detail::inline solver {

/// A field's cells, whose rows are contiguous.
template <class T>
struct Rows {
  Rows() = default;
  explicit Rows(const FieldCore& field) : first(reinterpret_cast<T*>(field.cells().data)) {
    const Cells& cells = field.cells();
    for (int axis = 0; axis < 2; ++axis)
      strides[axis] = cells.strides[axis] / std::int64_t{sizeof(T)};
    origin = -cells.box.low[0] * strides[0] - cells.box.low[1] * strides[1] - cells.box.low[2];
  }

  SUNDOG_INLINE T& operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    return first[origin + i * strides[0] + j * strides[1] + k];
  }
  SUNDOG_INLINE T& operator[](const Index<3>& at) const { return (*this)(at[0], at[1], at[2]); }

  T* first = nullptr;
  std::int64_t origin = 0;
  std::int64_t strides[2] = {};
};

/// The conductances of a cell's two faces across an axis, from the resistivities of the three
/// cells. They share one division.
template <class T>
SUNDOG_INLINE Sides<T> conductances_between(T before, T own, T after, T twice_weight) {
  const T common = twice_weight / ((before + own) * (own + after));
  return {common * (own + after), common * (before + own)};
}

/// x - mean, or its square.
template <class T>
struct Deviation {
  SUNDOG_INLINE double operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    const double value = x(i, j, k) - mean;
    return value * (squares ? value : 1);
  }
  Rows<T> x;
  double mean = 0;
  bool squares = false;
};

/// A small box isn't worth waking threads for.
template <class Exec, class Body>
void loop_on(const Box<3>& box, const Body& body) {
  if constexpr (OnHost<Exec>) {
    const int threads = box.size() < 8192 ? 1 : current_threads();
    parallel_for(Exec(threads), "Multigrid", along_rows<3>(box), body);
  } else {
    parallel_for(Exec{}, "Multigrid", along_rows<3>(box), body);
  }
}

}  // namespace sundog::detail::inline solver
