#pragma once

#include <array>

#include <sundog/stencil/window.hpp>

// The updates that are timed, written as a user would. Each keeps numbers from 0 to 1 bounded.
namespace sundog::bench {

template <class T, int Rank, class S>
struct UpdateOf {
  using Cell = T;
  using Shape = S;
  using In = Window<T, Rank, S::radius>;
  static constexpr int rank = Rank;
};

template <class T>
struct Jacobi : UpdateOf<T, 2, Star<1>> {
  SUNDOG_FUNCTION T operator()(const Window<T, 2, 1>& u) const {
    return T{0.25} * (u(0, 1) + u(0, -1) + u(1, 0) + u(-1, 0));
  }
};

struct Heat : UpdateOf<float, 2, Star<1>> {
  float alpha = 0.2F;
  SUNDOG_FUNCTION float operator()(const In& u) const {
    return u(0, 0) + alpha * (u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1) - 4 * u(0, 0));
  }
};

/// The mean of nine cells, written out and with loops.
struct Blur : UpdateOf<float, 2, Full<1>> {
  SUNDOG_FUNCTION float operator()(const In& u) const {
    return (u(-1, -1) + u(-1, 0) + u(-1, 1) + u(0, -1) + u(0, 0) + u(0, 1) + u(1, -1) + u(1, 0) +
            u(1, 1)) *
           (1.0F / 9);
  }
};

struct BlurInLoops : UpdateOf<float, 2, Full<1>> {
  SUNDOG_FUNCTION float operator()(const In& u) const {
    float sum = 0;
    for (int i = -1; i <= 1; ++i) {
      for (int j = -1; j <= 1; ++j) sum += u(i, j);
    }
    return sum * (1.0F / 9);
  }
};

struct GrayScott : UpdateOf<std::array<float, 2>, 2, Star<1>> {
  float feed = 0.04F;
  float kill = 0.02F;
  SUNDOG_FUNCTION Cell operator()(const In& c) const {
    const auto laplacian = [&](int part) {
      return c(-1, 0)[part] + c(1, 0)[part] + c(0, -1)[part] + c(0, 1)[part] - 4 * c(0, 0)[part];
    };
    const float u = c(0, 0)[0];
    const float v = c(0, 0)[1];
    const float reaction = u * v * v;
    return {u + 0.5F * (0.16F * laplacian(0) - reaction + feed * (1 - u)),
            v + 0.5F * (0.08F * laplacian(1) + reaction - (feed + kill) * v)};
  }
};

struct Heat3 : UpdateOf<float, 3, Star<1>> {
  float alpha = 0.15F;
  SUNDOG_FUNCTION float operator()(const In& u) const {
    return u(0, 0, 0) + alpha * (u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) +
                                 u(0, 0, 1) - 6 * u(0, 0, 0));
  }
};

/// Heat with a Laplacian of 8th order: 25 points.
struct WideHeat3 : UpdateOf<float, 3, Star<4>> {
  SUNDOG_FUNCTION float operator()(const In& u) const {
    constexpr float weights[] = {-205.0F / 24, 8.0F / 5, -1.0F / 5, 8.0F / 315, -1.0F / 560};
    float sum = weights[0] * u(0, 0, 0);
    for (int d = 1; d <= 4; ++d) {
      sum += weights[d] *
             (u(-d, 0, 0) + u(d, 0, 0) + u(0, -d, 0) + u(0, d, 0) + u(0, 0, -d) + u(0, 0, d));
    }
    return u(0, 0, 0) + 0.08F * sum;
  }
};

/// Applies an update straight to an array with these strides, as a hand-written loop would.
template <class F>
SUNDOG_INLINE typename F::Cell update_at(const F& f, const typename F::Cell* cell,
                                         std::int64_t plane_stride, std::int64_t row_stride) {
  const auto plane = [&](int p)
                         SUNDOG_ALWAYS { return cell + (p - F::Shape::radius) * plane_stride; };
  return f(typename F::In(plane, row_stride, {}, F::Shape::corners));
}

}  // namespace sundog::bench
