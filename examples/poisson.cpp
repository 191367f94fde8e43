// Conjugate gradients on Poisson's equation in the unit square, with u = 0 on its edge.
// Shows apply, loops and exact dot products: every iterate has the same bits on any number of PEs.

#include <cstdio>

#include <sundog/sundog.hpp>

namespace sd = sundog;

namespace {

constexpr int n = 127;  // inner points each way
constexpr double h = 1.0 / (n + 1);

using Field = sd::Field<double, 2>;

struct MinusLaplacian {
  SUNDOG_FUNCTION double operator()(const sd::Window<double, 2, 1>& u) const {
    return (4 * u(0, 0) - u(-1, 0) - u(1, 0) - u(0, -1) - u(0, 1)) / (h * h);
  }
};

double dot(const Field& a, const Field& b) {
  return sd::transform_reduce(
      a.grid(), sd::ExactSum{}, SUNDOG_LAMBDA(int i, int j) { return a(i, j) * b(i, j); });
}

/// y = a * x + b * y
void axpby(double a, const Field& x, double b, const Field& y) {
  sd::parallel_for(
      "axpby", y.owned(), SUNDOG_LAMBDA(int i, int j) { y(i, j) = a * x(i, j) + b * y(i, j); });
}

void simulate(sd::Pe& pe) {
  const sd::Grid<2> grid(pe, {n, n});
  const Field u("u", grid), residual("residual", grid), image("image", grid);
  const Field direction("direction", grid, {.halo = 1, .boundary = sd::Boundary::value(0)});
  sd::parallel_for(
      "load", grid.owned(), SUNDOG_LAMBDA(int i, int j) {
        const double y = (i + 1) * h, x = (j + 1) * h;  // the solution is (x - x^3) (y - y^2)
        residual(i, j) = direction(i, j) = 6 * x * (y - y * y) + 2 * (x - x * x * x);
      });

  double square = dot(residual, residual);
  const double goal = 1e-20 * square;
  int iterations = 0;
  for (; square > goal; ++iterations) {
    sd::apply(image, direction, sd::Star<1>{}, MinusLaplacian{});
    const double length = square / dot(direction, image);
    axpby(length, direction, 1, u);
    axpby(-length, image, 1, residual);
    const double before = square;
    square = dot(residual, residual);
    axpby(1, residual, square / before, direction);
  }

  sd::save("poisson.npy", u);
  if (pe.rank() == 0) std::printf("%d iterations, squared residual %.17g\n", iterations, square);
}

}  // namespace

int main() { sd::run(simulate); }
