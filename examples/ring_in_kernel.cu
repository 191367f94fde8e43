// Each PE's kernel passes its rank to the next PE, and waits for the previous PE's.

#include <cstdio>

#include <sundog/pe.hpp>

namespace sd = sundog;

__global__ void shift(sd::DevicePe pe, sd::Symmetric<int> data, sd::Symmetric<std::uint64_t> flag) {
  data.view()(0) = pe.rank();
  const sd::View<int*> mine(data.data(), 1);
  pe.put_signal(data, 1, mine, sd::set_signal(flag, 0, 1), (pe.rank() + 1) % pe.size());
  pe.wait_until(flag, 0, sd::Compare::equal, 1);
}

void ring(sd::Pe& pe) {
  const auto data = pe.allocate<int>(2);
  const auto flag = pe.allocate<std::uint64_t>(1);
  sd::launch(pe, {1, 1}, shift, data, flag);
  std::printf("PE %d received %d\n", pe.rank(), pe.get(data, 1, pe.rank()));
}

int main() {
  if (sd::Cuda::device_count() == 0) {
    std::puts("skipped: no GPU");
    return 77;
  }
  sd::run({.pes = 4}, ring);
}
