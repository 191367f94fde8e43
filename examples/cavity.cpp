// The lid-driven cavity at Re = 100, in stream function and vorticity, marched to a steady state.
// Shows coupled fields, the global index in an update, and running to a tolerance.

#include <array>
#include <cstdio>

#include <sundog/sundog.hpp>

namespace sd = sundog;

namespace {

constexpr int n =
    127;  // inner points each way; with the walls, 129. Axis 0 is y, and the lid is last.
constexpr double h = 1.0 / (n + 1);
constexpr double reynolds = 100;
constexpr double relax = 0.2;  // viscosity * dt / h^2

using Window = sd::Window<double, 2, 1>;

struct Relax {
  SUNDOG_FUNCTION std::array<double, 2> operator()(const Window& psi, const Window& omega) const {
    // Thom's formula gives the vorticity on a wall from the stream function beside it.
    const double wall = -2 * psi(0, 0) / (h * h);
    const double south = psi.index(0) == 0 ? wall : omega(-1, 0);
    const double north = psi.index(0) == n - 1 ? wall - 2 / h : omega(1, 0);
    const double west = psi.index(1) == 0 ? wall : omega(0, -1);
    const double east = psi.index(1) == n - 1 ? wall : omega(0, 1);

    const double carried =
        (psi(1, 0) - psi(-1, 0)) * (east - west) - (psi(0, 1) - psi(0, -1)) * (north - south);
    const double spread = south + north + west + east - 4 * omega(0, 0);
    const double residual =
        psi(-1, 0) + psi(1, 0) + psi(0, -1) + psi(0, 1) - 4 * psi(0, 0) + h * h * omega(0, 0);
    return {psi(0, 0) + relax * residual, omega(0, 0) + relax * (spread - reynolds / 4 * carried)};
  }
};

struct Velocity {
  SUNDOG_FUNCTION std::array<double, 3> operator()(const Window& psi) const {
    return {(psi(1, 0) - psi(-1, 0)) / (2 * h), (psi(0, -1) - psi(0, 1)) / (2 * h), 0};
  }
};

void simulate(sd::Pe& pe) {
  const sd::Grid<2> grid(pe, {n, n});
  const sd::Field<double, 2> psi("psi", grid, {.halo = 1, .boundary = sd::Boundary::value(0)});
  const sd::Field<double, 2> omega("omega", grid, {.halo = 1, .boundary = sd::Boundary::value(0)});
  const sd::IterateResult result = sd::iterate(sd::outputs(psi, omega), 200'000, sd::Star<1>{},
                                               Relax{}, {.check_every = 500, .tolerance = 1e-5});

  const sd::Field<std::array<double, 3>, 2> velocity("velocity", grid);
  sd::apply(velocity, psi, sd::Star<1>{}, Velocity{});
  sd::save("cavity.npy", velocity);
  sd::save_vti("cavity.vti", {psi, omega, velocity}, {.origin = {h, h, 0}, .spacing = {h, h, h}});
  if (pe.rank() == 0) {
    std::printf("%s after %d steps\n", result.converged ? "steady" : "still changing",
                static_cast<int>(result.steps));
  }
}

}  // namespace

int main() { sd::run(simulate); }
