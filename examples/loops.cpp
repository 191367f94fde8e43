// Samples a function, and finds its peak and its integral.

#include <cstdio>

#include <sundog/exec.hpp>

namespace sd = sundog;

int main() {
  constexpr int n = 1000000;
  const sd::View<double*> y("y", n);
  sd::parallel_for(
      "sample", n, SUNDOG_LAMBDA(int i) {
        const double x = static_cast<double>(i) / n;
        y(i) = 6 * x * (1 - x);
      });
  const auto read = SUNDOG_LAMBDA(int i) { return y(i); };
  const auto [peak, where] = sd::transform_reduce(n, sd::MaxLoc{}, read);
  const double sum = sd::transform_reduce(n, sd::Sum{}, read);
  std::printf("peak %g at %ld, integral %.6f\n", peak, where, sum / n);
}
