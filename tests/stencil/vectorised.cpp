// g++ must say that it has vectorised the loop of each CASE, for the widest vectors.

#include <array>
#include <cstdint>

#include <sundog/stencil.hpp>

namespace sd = sundog;

template <class T>
using Plane = sd::Field<T, 2>;
template <class T>
using Near = sd::Window<T, 2, 1>;
using Pair = std::array<double, 2>;

template <class T>
T life(const Near<T>& u) {
  const int living = u(-1, -1) + u(-1, 0) + u(-1, 1) + u(0, -1) + u(0, 1) + u(1, -1) + u(1, 0);
  return living == 3 || (living == 2 && u(0, 0));
}

void update([[maybe_unused]] const Plane<std::uint8_t>& bytes,
            [[maybe_unused]] const Plane<bool>& flags, [[maybe_unused]] const Plane<Pair>& pairs) {
#if CASE == 1  // a store of a byte may change any variable in memory
  sd::iterate(bytes, 1, sd::Full<1>{}, [](const Near<std::uint8_t>& u) { return life(u); });
#elif CASE == 2  // bools have no vectors of their own
  sd::iterate(flags, 1, sd::Full<1>{}, [](const Near<bool>& u) { return life(u); });
#elif CASE == 3  // these tests could become a switch
  const auto by_kind = [](const Near<Pair>& u, const Near<std::uint8_t>& kinds) {
    const int kind = kinds(0, 0);
    Pair next = u(0, 0);
    if (kind == 0) {
      next[0] = 1;
    } else if (kind == 1) {
      next[1] = 0;
    } else if (kind == 2) {
      next = u(0, 1);
    } else if (kind == 3) {
      next = u(0, -1);
    } else if (kind == 4) {
      next[0] += u(1, 0)[1];
    }
    return next;
  };
  sd::iterate(pairs, 1, sd::Star<1>{}, by_kind, sd::inputs(bytes));
#endif
}
