#include "bench/loops/gpu.hpp"

#include "bench/loops/cases.hpp"

namespace sundog::bench::loops {
namespace {

/// The host writes both inputs, the GPU runs a triad, and the host reads the result.
void measure_managed(Table& table, int n) {
  constexpr double scale = 0.4;
  const HostArray<double> input = random_values<double>(n, 1);
  const HostArray<double> expected = triad_of(input, input, scale);
  const HostArray<double> result("result", n);
  const auto on_host = [n](const auto& view) { return HostArray<double>(view.data(), n); };

  using Managed = View<double*, CudaManagedSpace>;
  const Managed managed[] = {Managed("a", n), Managed("b", n), Managed("c", n)};
  const auto migrating = [&] {
    deep_copy(on_host(managed[1]), input);
    deep_copy(on_host(managed[2]), input);
    triad(managed[0], managed[1], managed[2], scale);
    fence();
    deep_copy(result, on_host(managed[0]));
  };

  using Device = View<double*, Cuda>;
  const Device device[] = {Device("a", n), Device("b", n), Device("c", n)};
  const View<double*, CudaPinnedSpace> pinned("pinned", n);
  const auto copying = [&] {
    for (const Device& to : {device[1], device[2]}) {
      deep_copy(on_host(pinned), input);
      deep_copy(to, pinned);
    }
    triad(device[0], device[1], device[2], scale);
    deep_copy(pinned, device[0]);
    deep_copy(result, on_host(pinned));
  };

  const auto check = [&] {
    const bool same = equal(result, expected);
    deep_copy(result, 0);
    return same;
  };
  table.measure({"triad, managed, host to host",
                 24.0 * n,
                 migrating,
                 {{"deep_copy through pinned", copying}},
                 check});
}

}  // namespace

Contender copy_ceiling(double bytes) {
  const auto half_of = static_cast<int>(bytes / 2 / sizeof(double));
  const auto from = create_mirror_view_and_copy(Cuda{}, random_values<double>(half_of, 9));
  const auto to = create_mirror(Cuda{}, from);
  const auto copy = [=] {
    detail::check_cuda(cudaMemcpyAsync(to.data(), from.data(), half_of * sizeof(double),
                                       cudaMemcpyDeviceToDevice, Cuda{}.stream()),
                       "bench loops");
  };
  return {"copy ceiling", copy, false};
}

void measure_gpu(const Team& team, Table& table, bool quick) {
  std::vector<Peer> peers = cuda_peers();
  for (Peer& peer : kokkos_peers(true)) peers.push_back(std::move(peer));
  const Cases<Cuda> cases(team, table, std::move(peers));
  cases.measure_triad("", quick ? 1 << 20 : 1 << 26);
  cases.measure_jacobi("", quick ? 1024 : 16384);
  cases.measure_reductions("", quick ? 1 << 20 : 1 << 27);
  cases.measure_exact_sums("", quick ? 1 << 20 : 1 << 27);
  measure_managed(table, quick ? 1 << 18 : 1 << 22);
}

}  // namespace sundog::bench::loops
