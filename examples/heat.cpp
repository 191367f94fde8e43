// A whole program: reads start.npy, lets heat spread for 1000 steps, and writes end.npy.

#include <cstdio>

#include <sundog/sundog.hpp>
namespace sd = sundog;

struct Heat {
  float alpha;
  SUNDOG_FUNCTION float operator()(const sd::Window<float, 2, 1>& u) const {
    return u(0, 0) + alpha * (u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1) - 4 * u(0, 0));
  }
};

void simulate(sd::Pe& pe) {
  sd::Grid<2> grid(pe, {4096, 4096}, {.periodic = {true, false}});
  sd::Field<float, 2> u("u", grid, {.halo = 1, .boundary = sd::Boundary::clamp()});
  sd::load("start.npy", u);
  sd::iterate(u, 1000, sd::Star<1>{}, Heat{0.2f});
  const double total = sd::reduce(u, sd::ExactSum{});
  sd::save("end.npy", u);
  if (pe.rank() == 0) std::printf("%.17g\n", total);
}

int main() { sd::run(simulate); }  // or sd::run({.pes = 4}, simulate)
