// Sound in two layers of rock, to 8th order in space, with a sponge round the model.
// Shows a wide 3D stencil, coefficient fields, a source that depends on the step, and probes.

#include <array>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>

#include <sundog/sundog.hpp>

namespace sd = sundog;

namespace {

constexpr int n = 88;       // cells each way; axis 0 is depth
constexpr int sponge = 20;  // cells
constexpr int steps = 300;
constexpr float dx = 10;        // metres
constexpr float dt = 0.0015F;   // seconds
constexpr double peak_hz = 22;  // of the Ricker wavelet

template <int Radius>
using Window = sd::Window<float, 3, Radius>;

struct Propagate {
  sd::Index<3> source;
  sd::View<const float*> wavelet;

  /// Gives the next pressure, and the present one as the next step's previous.
  SUNDOG_FUNCTION std::array<float, 2> operator()(const Window<4>& p, const Window<0>& previous,
                                                  const Window<0>& speed,
                                                  const Window<0>& damping) const {
    constexpr float weights[] = {-205.0F / 72, 8.0F / 5, -1.0F / 5, 8.0F / 315, -1.0F / 560};
    float force = 3 * weights[0] * p(0, 0, 0);
    for (int r = 1; r <= 4; ++r) {
      force += weights[r] *
               (p(-r, 0, 0) + p(r, 0, 0) + p(0, -r, 0) + p(0, r, 0) + p(0, 0, -r) + p(0, 0, r));
    }
    const float emitted = wavelet(p.step()) / dx;
    force += p.index() == source ? emitted : 0;
    const float courant = speed(0, 0, 0) * (dt / dx);
    const float loss = damping(0, 0, 0);
    const float next = 2 * p(0, 0, 0) - (1 - loss) * previous(0, 0, 0) + courant * courant * force;
    return {next / (1 + loss), p(0, 0, 0)};
  }
};

/// From 0 at the sponge's inner face to 1 at the wall, squared.
SUNDOG_FUNCTION float into_sponge(int i) {
  const int from_wall = i < n / 2 ? i : n - 1 - i;
  const float part = from_wall < sponge ? static_cast<float>(sponge - from_wall) / sponge : 0;
  return part * part;
}

sd::View<float*> ricker_wavelet() {
  const sd::View<float*> wavelet("wavelet", steps);
  const auto host = sd::create_mirror_view(wavelet);
  for (int step = 0; step < steps; ++step) {
    const double a = std::pow(std::numbers::pi * (peak_hz * dt * step - 1.2), 2);
    host(step) = static_cast<float>((1 - 2 * a) * std::exp(-a));
  }
  sd::deep_copy(wavelet, host);
  return wavelet;
}

void simulate(sd::Pe& pe) {
  using Field = sd::Field<float, 3>;
  const sd::Grid<3> grid(pe, {n, n, n});
  const Field p("pressure", grid, {.halo = 4, .boundary = sd::Boundary::value(0)});
  const Field previous("previous", grid), speed("speed", grid), damping("damping", grid);
  sd::parallel_for(
      "model", grid.owned(), SUNDOG_LAMBDA(int i, int j, int k) {
        speed(i, j, k) = i < 60 ? 2000 : 2800;
        damping(i, j, k) = 0.15F * (into_sponge(i) + into_sponge(j) + into_sponge(k));
      });

  const std::vector<sd::Index<3>> receivers{{34, 44, 44}, {34, 44, 54}, {34, 44, 64}};
  const sd::View<float**, sd::HostSpace> traces("traces", steps, receivers.size());
  const auto snapshot = [&](const sd::IterateResult&) {
    sd::save_png("acoustic.png", p, {.slice = {.axis = 1}});
  };
  sd::iterate(
      sd::outputs(p, previous), steps, sd::Star<4>{}, Propagate{{34, 44, 34}, ricker_wavelet()},
      sd::inputs(speed, damping),
      {.callback_every = 160, .callback = snapshot, .probes = sd::Probes(p, receivers, traces)});

  if (pe.rank() != 0) return;
  std::puts("# seconds, and the pressure 100, 200 and 300 m from the source");
  for (int step = 0; step < steps; ++step) {
    std::printf("%.4f %.9g %.9g %.9g\n", (step + 1.0) * dt, traces(step, 0), traces(step, 1),
                traces(step, 2));
  }
}

}  // namespace

int main() { sd::run(simulate); }
