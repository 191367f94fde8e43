#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <sundog/pe.hpp>

#include "bench/suite.hpp"

// Put-and-signal latency and put bandwidth between PEs 0 and 1, and the barrier of all PEs.
namespace sundog::bench {

std::vector<Row> pe_suite(const Options& options);

namespace one_sided {

/// Does something `count` times, and returns when it is complete.
struct Contender {
  std::string name;
  std::function<void(int count)> work;
};

/// Collective: the seconds that one time takes on this PE, for Sundog and for its peer.
Row contest(const Pe& pe, const Options& options, int count, const Contender& ours,
            const Contender& peer);

/// Notes the rate of a row that moves this many bytes.
Row with_rate(Row row, std::int64_t bytes);

/// Halves a row of round trips.
Row one_way(Row row);

/// Words that differ from seed to seed.
View<std::uint64_t*, HostSpace> random_words(std::int64_t count, std::uint64_t seed);

void require(bool right, const std::string& what);

std::vector<Row> on_host(Pe& pe, const Options& options);
std::vector<Row> on_gpu(Pe& pe, const Options& options);

}  // namespace one_sided
}  // namespace sundog::bench
