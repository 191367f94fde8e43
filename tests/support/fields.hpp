#pragma once

#include <cstdint>
#include <ostream>
#include <random>
#include <vector>

#include <sundog/grid.hpp>

namespace sundog {

template <int Rank>
void PrintTo(const Index<Rank>& index, std::ostream* out) {
  *out << to_string(index);
}
template <int Rank>
void PrintTo(const Box<Rank>& box, std::ostream* out) {
  *out << to_string(box);
}

namespace test {

/// Calls `visit(index)` in row-major order.
template <int Rank, class Visit>
void for_each_index(const Box<Rank>& box, const Visit& visit) {
  const Box<3> wide = detail::widen(box);
  for (std::int64_t i = wide.low[0]; i < wide.high[0]; ++i) {
    for (std::int64_t j = wide.low[1]; j < wide.high[1]; ++j) {
      for (std::int64_t k = wide.low[2]; k < wide.high[2]; ++k)
        visit(detail::narrow<Rank>({i, j, k}));
    }
  }
}

/// Sets each cell of `box` to `value(index)`, from the host, in any space.
template <AnyField F, class Value>
void fill(const F& field, const Box<F::rank>& box, const Value& value) {
  std::vector<typename F::value_type> cells;
  for_each_index(box, [&](const Index<F::rank>& index) { cells.push_back(value(index)); });
  field.core().write(detail::widen(box), cells.data());
}

/// The cells of `box`, in row-major order.
template <AnyField F>
std::vector<typename F::value_type> cells_in(const F& field, const Box<F::rank>& box) {
  std::vector<typename F::value_type> cells(box.size());
  field.core().read(detail::widen(box), cells.data());
  return cells;
}

template <AnyField F>
typename F::value_type cell_at(const F& field, const Index<F::rank>& index) {
  return cells_in(field, {index, index + Index<F::rank>::filled(1)})[0];
}

/// Draws the same numbers on every PE and with every standard library.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  int between(int least, int most) {
    return least + static_cast<int>(engine_() % (most - least + 1));
  }
  bool one_in(int count) { return between(1, count) == 1; }

 private:
  std::mt19937 engine_;
};

}  // namespace test
}  // namespace sundog
