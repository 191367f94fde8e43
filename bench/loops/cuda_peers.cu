// Hand-written CUDA, and CUB.

#include <cub/device/device_reduce.cuh>

#include <sundog/exec/spaces.hpp>

#include "bench/loops/peers.hpp"

namespace sundog::bench::loops {
namespace {

constexpr int threads = 256;
constexpr int rows_per_thread = 8;

void check(cudaError_t status) { detail::check_cuda(status, "bench loops: a peer"); }

__global__ void triad_kernel(double2* __restrict__ a, const double2* __restrict__ b,
                             const double2* __restrict__ c, double scale, int pairs) {
  const int i = static_cast<int>(blockIdx.x * threads + threadIdx.x);
  if (i < pairs) a[i] = {b[i].x + scale * c[i].x, b[i].y + scale * c[i].y};
}

/// n must be even.
void triad(double* a, const double* b, const double* c, double scale, int n) {
  triad_kernel<<<(n / 2 + threads - 1) / threads, threads, 0, Cuda{}.stream()>>>(
      reinterpret_cast<double2*>(a), reinterpret_cast<const double2*>(b),
      reinterpret_cast<const double2*>(c), scale, n / 2);
  check(cudaGetLastError());
}

/// A thread takes a few rows of one column, and starts all of their loads at once.
__global__ void jacobi_kernel(float* __restrict__ next, const float* __restrict__ last, int side) {
  const int column = static_cast<int>(blockIdx.x * threads + threadIdx.x);
  if (column < 1 || column >= side - 1) return;
  const int first_row =
      min(1 + static_cast<int>(blockIdx.y) * rows_per_thread, side - 1 - rows_per_thread);
#pragma unroll
  for (int k = 0; k < rows_per_thread; ++k) {
    const int i = (first_row + k) * side + column;
    next[i] = 0.25F * ((last[i - side] + last[i + side]) + (last[i - 1] + last[i + 1]));
  }
}

void jacobi(float* next, const float* last, int side) {
  const dim3 blocks((side + threads - 1) / threads, (side - 3) / rows_per_thread + 1);
  jacobi_kernel<<<blocks, threads, 0, Cuda{}.stream()>>>(next, last, side);
  check(cudaGetLastError());
}

/// CUB with its memory allocated beforehand. It writes the result straight to the host.
class Cub {
 public:
  double sum(const double* values, int n) const {
    std::size_t bytes = scratch_.size();
    check(cub::DeviceReduce::Sum(scratch_.data(), bytes, values, &result_().value, n,
                                 Cuda{}.stream()));
    fence();
    return result_().value;
  }

  Located<double> min_loc(const double* values, int n) const {
    std::size_t bytes = scratch_.size();
#if CUB_VERSION >= 200800
    check(cub::DeviceReduce::ArgMin(scratch_.data(), bytes, values, &result_().value,
                                    &result_().key, n, Cuda{}.stream()));
#else
    check(
        cub::DeviceReduce::ArgMin(scratch_.data(), bytes, values, &result_(), n, Cuda{}.stream()));
#endif
    fence();
    return {result_().value, result_().key};
  }

 private:
  View<char*, CudaSpace> scratch_{"CUB's scratch", 4 << 20};
  View<cub::KeyValuePair<int, double>, CudaPinnedSpace> result_{"CUB's result"};
};

}  // namespace

std::vector<Peer> cuda_peers() {
  const Cub cub;
  return {{.name = "hand-written", .triad = triad, .jacobi = jacobi},
          {.name = "CUB",
           .sum = [cub](const double* values, int n) { return cub.sum(values, n); },
           .min_loc = [cub](const double* values, int n) { return cub.min_loc(values, n); }}};
}

}  // namespace sundog::bench::loops
