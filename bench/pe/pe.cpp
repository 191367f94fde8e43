#include "bench/pe/pe.hpp"

#include <algorithm>
#include <chrono>
#include <random>

namespace sundog::bench {
namespace one_sided {

Row contest(const Pe& pe, const Options& options, int count, const Contender& ours,
            const Contender& peer) {
  using Clock = std::chrono::steady_clock;
  if (options.quick) count = std::max(1, count / 200);
  const int repeats = options.quick ? 1 : 15;
  std::vector<double> times[2];
  for (int repeat = 0; repeat <= repeats; ++repeat) {
    for (int side = 0; side < 2; ++side) {
      pe.barrier();
      const auto start = Clock::now();
      (side == 0 ? ours : peer).work(count);
      const std::chrono::duration<double> took = Clock::now() - start;
      if (repeat > 0) times[side].push_back(took.count() / count);  // the first warms up
    }
  }
  pe.barrier();
  for (std::vector<double>& samples : times) std::ranges::sort(samples);
  return {ours.name, times[0][repeats / 2], peer.name, times[1][repeats / 2]};
}

Row with_rate(Row row, std::int64_t bytes) {
  row.note =
      detail::concat(static_cast<int>(static_cast<double>(bytes) / row.seconds / 1e9), " GB/s");
  return row;
}

Row one_way(Row row) {
  row.seconds /= 2;
  row.peer_seconds /= 2;
  row.note = "half a round trip";
  return row;
}

View<std::uint64_t*, HostSpace> random_words(std::int64_t count, std::uint64_t seed) {
  View<std::uint64_t*, HostSpace> words("words", count);
  std::generate_n(words.data(), count, std::mt19937_64(seed));
  return words;
}

void require(bool right, const std::string& what) {
  if (!right) detail::fail("bench pe: wrong result in ", what);
}

}  // namespace one_sided

std::vector<Row> pe_suite(const Options& options) {
  std::vector<Row> rows;
  run({.pes = options.pes > 0 ? options.pes : 2}, [&](Pe& pe) {
    if (pe.size() < 2) detail::refuse("bench pe: needs at least 2 PEs");
    std::vector<Row> mine = (options.gpu ? one_sided::on_gpu : one_sided::on_host)(pe, options);
    if (pe.rank() == 0) rows = std::move(mine);
  });
  return rows;
}

}  // namespace sundog::bench
