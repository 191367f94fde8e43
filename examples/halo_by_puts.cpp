// A halo exchange in four directions, by raw puts, on a periodic grid of PEs. sd::Halo does this
// for any grid, and meets only the neighbours.

#include <cstdio>

#include <sundog/pe.hpp>
#include <sundog/view/subview.hpp>

namespace sd = sundog;

constexpr int n = 8;  // each PE owns n x n cells, inside a border of ghosts

void exchange_halos(sd::Pe& pe) {
  const int columns = pe.size() % 2 == 0 ? 2 : 1;
  const int rows = pe.size() / columns;
  const int row = pe.rank() / columns;
  const int column = pe.rank() % columns;
  const auto neighbour = [&](int down, int right) {
    return (row + down + rows) % rows * columns + (column + right + columns) % columns;
  };

  constexpr std::int64_t side = n + 2;
  const auto cells = pe.allocate<int>(side * side);
  const auto u = cells.view(side, side);
  const sd::Range inner{1, n + 1};

  // A number for each cell of the whole grid, at each step.
  const auto value = [&](int step, int i, int j) {
    const int y = (row * n + i - 1 + rows * n) % (rows * n);
    const int x = (column * n + j - 1 + columns * n) % (columns * n);
    return (step * rows * n + y) * columns * n + x;
  };

  for (int step = 0; step < 10; ++step) {
    for (int i = 1; i <= n; ++i) {
      for (int j = 1; j <= n; ++j) u(i, j) = value(step, i, j);
    }

    // My first row belongs in the upper neighbour's last ghost row, and so on.
    pe.put_nbi(sd::subview(u, n + 1, inner), sd::subview(u, 1, inner), neighbour(-1, 0));
    pe.put_nbi(sd::subview(u, 0, inner), sd::subview(u, n, inner), neighbour(1, 0));
    pe.put_nbi(sd::subview(u, inner, n + 1), sd::subview(u, inner, 1), neighbour(0, -1));
    pe.put_nbi(sd::subview(u, inner, 0), sd::subview(u, inner, n), neighbour(0, 1));
    pe.barrier();

    for (int k = 1; k <= n; ++k) {
      for (const int ghost : {0, n + 1}) {
        if (u(ghost, k) != value(step, ghost, k) || u(k, ghost) != value(step, k, ghost)) {
          throw sd::Error("a ghost is wrong");
        }
      }
    }
    pe.barrier();  // or a fast PE would overwrite ghosts that are still being read
  }
  if (pe.rank() == 0) std::printf("every ghost is right on %d x %d PEs\n", rows, columns);
}

int main() { sd::run({.pes = 4}, exchange_halos); }
