// Linear shallow water round an island, on an Arakawa C grid: the height at the cells' centres, and
// the flow through their faces. Shows staggered outputs, and a coefficient field as a land mask.

#include <array>
#include <cmath>
#include <cstdio>

#include <sundog/sundog.hpp>

namespace sd = sundog;

namespace {

constexpr double gravity = 9.81;
constexpr double dx = 1000;  // metres
constexpr double dt = 5;     // seconds

using Window = sd::Window<double, 2, 1>;

/// The flow through a face, one step on. Beside land, whose depth is 0, it stays 0.
SUNDOG_FUNCTION double pushed(double flow, double rise, double depth_before, double depth_after) {
  return flow -
         gravity * dt / dx * (depth_before < depth_after ? depth_before : depth_after) * rise;
}

/// Forward-backward: the new flows move the water. Point (i, j) of a flow is the cell's low face.
struct Step {
  SUNDOG_FUNCTION std::array<double, 3> operator()(const Window& h, const Window& down,
                                                   const Window& across, const Window& d) const {
    const double top = pushed(down(0, 0), h(0, 0) - h(-1, 0), d(-1, 0), d(0, 0));
    const double bottom = pushed(down(1, 0), h(1, 0) - h(0, 0), d(0, 0), d(1, 0));
    const double left = pushed(across(0, 0), h(0, 0) - h(0, -1), d(0, -1), d(0, 0));
    const double right = pushed(across(0, 1), h(0, 1) - h(0, 0), d(0, 0), d(0, 1));
    return {h(0, 0) - dt / dx * (bottom - top + right - left), top, left};
  }
};

void simulate(sd::Pe& pe) {
  using Field = sd::Field<double, 2>;
  const sd::Grid<2> grid(pe, {240, 360});
  const sd::Boundary dry = sd::Boundary::value(0);
  const Field depth("depth", grid, {.halo = 1, .boundary = dry});
  const Field height("height", grid, {.halo = 1, .boundary = dry});
  const Field down("down", grid, {.halo = 1, .boundary = dry, .staggered = {true, false}});
  const Field across("across", grid, {.halo = 1, .boundary = dry, .staggered = {false, true}});
  sd::parallel_for(
      "sea", grid.owned(), SUNDOG_LAMBDA(int i, int j) {
        const double offshore = std::sqrt(1.0 * (i - 130) * (i - 130) + (j - 210) * (j - 210)) - 30;
        const double hump =
            std::fmax(0.0, 1 - ((i - 100) * (i - 100) + (j - 90) * (j - 90)) / 200.0);
        depth(i, j) = offshore > 0 ? std::fmin(200 + 20 * offshore, 1000.0) : 0;
        height(i, j) = hump * hump * hump;
      });

  const double before = sd::reduce(height, sd::ExactSum{});
  sd::iterate(sd::outputs(height, down, across), 400, sd::Star<1>{}, Step{}, sd::inputs(depth));
  const double after = sd::reduce(height, sd::ExactSum{});

  sd::save_vti("shallow_water.vti", {height, depth}, {.spacing = {dx, dx, dx}});
  sd::save("shallow_water.npy", height);
  sd::save("shallow_water.png", height);
  if (pe.rank() == 0) std::printf("volume %.17g before and %.17g after\n", before, after);
}

}  // namespace

int main() { sd::run(simulate); }
