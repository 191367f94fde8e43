// The Gray-Scott reaction and diffusion on a periodic square.
// Shows a struct as the cell, a callback, and saving one member.

#include <cstdio>

#include <sundog/sundog.hpp>

namespace sd = sundog;

namespace {

struct Cell {
  float u, v;
};

struct React {
  float feed, kill;
  SUNDOG_FUNCTION Cell operator()(const sd::Window<Cell, 2, 1>& c) const {
    const Cell here = c(0, 0);
    const float spread_u = c(-1, 0).u + c(1, 0).u + c(0, -1).u + c(0, 1).u - 4 * here.u;
    const float spread_v = c(-1, 0).v + c(1, 0).v + c(0, -1).v + c(0, 1).v - 4 * here.v;
    const float reaction = here.u * here.v * here.v;
    return {here.u + 0.16F * spread_u - reaction + feed * (1 - here.u),
            here.v + 0.08F * spread_v + reaction - (feed + kill) * here.v};
  }
};

void simulate(sd::Pe& pe) {
  const sd::Grid<2> grid(pe, {128, 170}, {.periodic = true});
  const sd::Field<Cell, 2> cells("cells", grid, {.halo = 1});
  sd::parallel_for(
      "seed", grid.owned(), SUNDOG_LAMBDA(int i, int j) {
        const bool seeded = (i + j / 5) % 64 < 9 && (j + i / 3) % 85 < 9;
        cells(i, j) = seeded ? Cell{0.5F, 0.25F} : Cell{1, 0};
      });

  const sd::Variable v = sd::member(cells, &Cell::v);
  const auto draw = [&](const sd::IterateResult& so_far) {
    sd::save_png("gray_scott.png", v, {.range = sd::ColourRange{0, 0.4}});
    if (pe.rank() == 0) std::printf("drew step %d\n", static_cast<int>(so_far.steps));
  };
  sd::iterate(cells, 3000, sd::Star<1>{}, React{0.035F, 0.06F},
              {.callback_every = 1000, .callback = draw});
  sd::save("gray_scott.npy", v);
}

}  // namespace

int main() { sd::run(simulate); }
