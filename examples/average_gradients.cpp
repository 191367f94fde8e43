// Data-parallel training in miniature. Each PE fits one linear model to examples of its own, and
// the PEs average their half-precision gradients before each step, so that their weights never
// part.
//
//   SUNDOG_PES=4 average_gradients        or        mpirun -n 4 average_gradients

#include <cmath>
#include <cstdio>
#include <random>

#include <sundog/collective.hpp>
#include <sundog/exec.hpp>
#include <sundog/pe.hpp>

namespace sd = sundog;

namespace {

constexpr int features = 64;
constexpr int examples_per_pe = 256;
constexpr int steps = 100;
constexpr float learning_rate = 0.5F;

float true_weight(int feature) { return std::sin(static_cast<float>(feature)); }

void train(sd::Pe& pe) {
  const sd::View<float**> x("x", examples_per_pe, features);
  const sd::View<float*> y("y", examples_per_pe);
  std::mt19937 random(pe.rank());
  std::normal_distribution<float> normal;
  for (int i = 0; i < examples_per_pe; ++i) {
    for (int j = 0; j < features; ++j) {
      x(i, j) = normal(random);
      y(i) += x(i, j) * true_weight(j);
    }
  }

  const sd::View<float*> weights("weights", features);
  const sd::View<float*> residuals("residuals", examples_per_pe);
  // Peers read and write a symmetric buffer in place. Any other contiguous View works too.
  const auto gradient = pe.allocate<sd::half>(features).view();

  for (int step = 0; step < steps; ++step) {
    sd::parallel_for("predict", examples_per_pe, [=](int i) {
      residuals(i) = -y(i);
      for (int j = 0; j < features; ++j) residuals(i) += x(i, j) * weights(j);
    });
    sd::parallel_for("differentiate", features, [=](int j) {
      float sum = 0;
      for (int i = 0; i < examples_per_pe; ++i) sum += x(i, j) * residuals(i);
      gradient(j) = sum / examples_per_pe;
    });
    // The sum is kept in float and rounded once, so it can't overflow on the way.
    sd::allreduce(pe.world(), gradient, gradient, sd::Average{});
    sd::parallel_for("descend", features,
                     [=](int j) { weights(j) -= learning_rate * gradient(j); });
  }

  const float error = sd::transform_reduce(
      features, sd::Max{}, [=](int j) { return std::abs(weights(j) - true_weight(j)); });
  const auto [least, most] = sd::allreduce(pe.world(), error, sd::MinMax{});
  if (least != most || most > 1e-3F)
    throw sd::Error("the PEs didn't reach the same, right weights");
  if (pe.rank() == 0)
    std::printf("%d PEs agree on weights within %.1e of the truth\n", pe.size(), most);
}

}  // namespace

int main() { sd::run(train); }
