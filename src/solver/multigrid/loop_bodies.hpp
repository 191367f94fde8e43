#pragma once

#include <cstdint>

#include "solver/multigrid/loops.hpp"
#include "solver/multigrid/operations.hpp"

// The bodies of the loops of Operations.
namespace sundog::detail::inline solver {

/// One axis of a Cover. Where the extent is odd and the levels aren't nested, the coarse cells are
/// narrower than two fine ones, and fall behind them by `lag` each.
template <class T>
struct AxisMap {
  AxisMap() = default;
  AxisMap(const AxisCover& cover, bool piecewise)
      : extent(cover.fine.extent), shift(cover.coarse.extent < extent ? 1 : 0) {
    if (shift == 0) return;
    const double width = cover.nested ? 2 : 1.0 * extent / cover.coarse.extent;
    lag = static_cast<T>(2 - width);
    per_width = static_cast<T>(1 / width);
    quarter = piecewise ? 0 : static_cast<T>(0.25);
    drift = static_cast<T>(1 / width - 0.5);
  }

  /// The fine cell that is a coarse one's `tap`, from -1 to 1, kept within the domain.
  SUNDOG_INLINE int source(int coarse, int tap) const {
    // Arithmetic, here and below, since g++ vectorises no loop that reads a member in a branch.
    const int fine = (coarse << shift) + tap * shift;
    return fine + (fine < 0) - (fine >= extent);
  }
  /// That cell's weight in the mean.
  SUNDOG_INLINE T weight(int coarse, int tap) const {
    if (tap < 0) return per_width * lag * static_cast<T>(coarse);
    if (tap == 0) return per_width;
    const int exists = (shift == 1) & (2 * coarse + 1 < extent);
    return static_cast<T>(exists) * per_width * (1 - lag * static_cast<T>(coarse + 1));
  }
  /// How far a fine cell's centre lies past that of coarse cell `fine >> shift`, in coarse cells.
  SUNDOG_INLINE T offset(int fine, bool is_odd) const {
    return (is_odd ? quarter : -quarter) + drift * (static_cast<T>(fine) + static_cast<T>(0.5));
  }

  int extent = 1;
  int shift = 0;
  T lag = 0;
  T per_width = 1;
  T quarter = 0;
  T drift = 0;
};

/// Takes so many taps along each axis: the middle one, then the next, then the one before.
template <class T, int Planes, int RowTaps, int Columns>
struct Restrict {
  SUNDOG_FUNCTION void operator()(int i, int j, int k) const {
    const auto& [planes, rows, columns] = maps;
    const std::int64_t middle = std::int64_t{k} * (Columns > 1 ? 2 : 1);
    T mean = 0;
    SUNDOG_UNROLL
    for (int n = 0; n < Planes * RowTaps; ++n) {
      const int a = tap(n / RowTaps);
      const int b = tap(n % RowTaps);
      const T* row = &fine(planes.source(i, a), rows.source(j, b), 0);
      T along = 0;
      SUNDOG_UNROLL
      for (int c = 0; c < Columns; ++c) along += columns.weight(k, tap(c)) * row[middle + tap(c)];
      mean += planes.weight(i, a) * rows.weight(j, b) * along;
    }
    coarse(i, j, k) = mean;
  }

  SUNDOG_INLINE static constexpr int tap(int number) { return number == 2 ? -1 : number; }

  Rows<T> coarse;
  Rows<T> fine;
  AxisMap<T> maps[3];
};

/// The loop's last index counts `Columns` fine cells: a pair that starts at an even one, or one.
/// Both give the same bits.
template <class T, int Planes, int Columns>
struct Correct {
  SUNDOG_INLINE void operator()(int i, int j, int k) const {
    const int middle = Columns == 2 ? k : k >> maps[2].shift;
    const T offsets[2] = {maps[0].offset(i, i & 1), maps[1].offset(j, j & 1)};
    T taps[3] = {};
    static_for<Planes * 2>([&](auto n) SUNDOG_ALWAYS {
      const T* row = &coarse(near(i, 0, offsets[0], n / 2), near(j, 1, offsets[1], n % 2), 0);
      const T weight = share(offsets[0], n / 2) * share(offsets[1], n % 2);
      static_for<3>([&](auto c)
                        SUNDOG_ALWAYS { taps[c] += weight * row[std::int64_t{middle} + c - 1]; });
    });
    static_for<Columns>([&](auto c) SUNDOG_ALWAYS {
      const int column = Columns * k + c;
      const T offset = maps[2].offset(column, Columns == 2 ? c == 1 : (k & 1) == 1);
      const T towards = offset < 0 ? taps[1] - taps[0] : taps[2] - taps[1];
      fine(i, j, std::int64_t{Columns} * k + c) += taps[1] + offset * towards;
    });
  }

  /// The nearest coarse index, or for `other` the next on the side of the offset.
  SUNDOG_INLINE int near(int index, int axis, T offset, int other) const {
    return (index >> maps[axis].shift) + other * ((offset > 0) - (offset < 0));
  }
  SUNDOG_INLINE static T share(T offset, int other) {
    const T distance = offset < 0 ? -offset : offset;
    return other == 1 ? distance : 1 - distance;
  }

  Rows<T> fine;
  Rows<T> coarse;
  AxisMap<T> maps[3];
};

template <class T>
struct Clear {
  SUNDOG_INLINE void operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    out(i, j, k) = 0;
  }
  Rows<T> out;
};

template <class T>
struct Combine {
  SUNDOG_INLINE void operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    out(i, j, k) = a * x(i, j, k) + b * y(i, j, k) + c;
  }
  Rows<T> out, x, y;
  T a, b, c;
};

template <class T>
struct Product {
  SUNDOG_INLINE double operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    return static_cast<double>(x(i, j, k)) * y(i, j, k);
  }
  Rows<T> x, y;
};

/// An axis that the field lacks has the faces of another, and no share.
template <class T>
struct OverDiagonal {
  SUNDOG_INLINE void operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    T diagonal = shift;
    for (int axis = 0; axis < 3; ++axis) {
      const T* low = &faces[axis](i, j, k);
      diagonal += shares[axis] * (low[0] + low[steps[axis]]);
    }
    out(i, j, k) = gain * f(i, j, k) / diagonal;
  }
  Rows<T> out, f;
  T gain, shift;
  Rows<T> faces[3];
  std::int64_t steps[3];
  T shares[3];
};

/// The same from the cells' resistivities. Along an axis that the field lacks, the step is 0.
template <class T>
struct OverCellsDiagonal {
  SUNDOG_INLINE void operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    const T* own = &resistivity(i, j, k);
    T diagonal = shift;
    static_for<3>([&](auto axis) SUNDOG_ALWAYS {
      const std::int64_t step = axis == 2 ? 1 : steps[axis];
      const Sides<T> faces = conductances_between(own[-step], *own, own[step], weights[axis]);
      diagonal += faces.low + faces.high;
    });
    out(i, j, k) = gain * f(i, j, k) / diagonal;
  }
  Rows<T> out, f, resistivity;
  T gain, shift;
  std::int64_t steps[3];
  T weights[3];
};

/// Gives -1 for what isn't finite.
template <class T>
struct FiniteValue {
  SUNDOG_INLINE double operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    const double value = x(i, j, k);
    return value * 0 == 0 ? value : -1;
  }
  Rows<T> x;
};

template <class T>
struct HarmonicMean {
  SUNDOG_INLINE void operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    const Index<3> at(i, j, k);
    faces[at] = twice_weight / (resistivity[at - across] + resistivity[at]);
  }
  Rows<T> faces, resistivity;
  T twice_weight;
  Index<3> across;
};

/// A coarse face has the mean conductance of the fine ones on it, for cells that are wider.
template <class T>
struct CoarsenFaces {
  SUNDOG_INLINE void operator()(int i, int j, int k) const {
    const int at[3] = {i, j, k};
    T mean = 0;
    for (int taps = 0; taps < 8; ++taps) {
      if ((taps >> across & 1) == 1) continue;
      Index<3> source;
      T weight = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const AxisMap<T>& map = maps[axis];
        const int tap = taps >> axis & 1;
        const int face = (at[axis] << map.shift) < map.extent ? at[axis] << map.shift : map.extent;
        source[axis] = axis == across ? face : map.source(at[axis], tap);
        weight *= axis == across ? map.per_width * map.per_width : map.weight(at[axis], tap);
      }
      const double nearer = rows.fine.distance_across(static_cast<int>(source[across])) /
                            rows.coarse.distance_across(at[across]);
      mean += weight * static_cast<T>(nearer) * fine[source];
    }
    coarse(i, j, k) = mean;
  }
  Rows<T> coarse, fine;
  AxisMap<T> maps[3];
  int across;
  AxisCover rows;  ///< along that axis
};

}  // namespace sundog::detail::inline solver
