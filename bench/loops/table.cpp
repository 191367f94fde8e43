#include "bench/loops/table.hpp"

#include <algorithm>
#include <cmath>

#include <sundog/core/error.hpp>
#include <sundog/exec/spaces.hpp>

namespace sundog::bench::loops {

void Table::measure(const Case& which) {
  std::vector<Contender> all{{"Sundog", which.ours}};
  all.insert(all.end(), which.peers.begin(), which.peers.end());

  // A sample is long enough for the clock, and for a GPU's queue to hide its launches.
  const double wanted =
      std::clamp((options_.gpu ? 1e10 : 2e8) / which.bytes, 1.0, options_.gpu ? 10.0 : 200.0);
  const int calls = options_.quick ? 1 : static_cast<int>(wanted);
  std::vector<std::function<void()>> samples;
  for (const Contender& contender : all) {
    contender.work();
    if (which.collect && &contender == &all.front()) which.collect();
    fence();
    if (!which.check() && contender.checked) {
      detail::fail("bench loops: ", which.name, ": the result of ", contender.name, " is wrong");
    }
    samples.emplace_back([&] {
      for (int call = 0; call < calls; ++call) contender.work();
      fence();
    });
  }
  const std::vector<double> seconds = median_seconds(options_.quick ? 1
                                                     : calls > 10   ? 41
                                                                    : 11,
                                                     samples);

  const std::string rate =
      detail::concat(std::lround(which.bytes * calls / seconds[0] / 1e9), " GB/s");
  const auto first_row = static_cast<std::ptrdiff_t>(rows_.size());
  for (std::size_t i = 1; i < all.size(); ++i) {
    const auto same =
        std::ranges::find(rows_.begin() + first_row, rows_.end(), all[i].name, &Row::peer);
    if (same == rows_.end()) {
      rows_.push_back({which.name, seconds[0] / calls, all[i].name, seconds[i] / calls, rate});
    } else {
      same->peer_seconds = std::min(same->peer_seconds, seconds[i] / calls);
    }
  }
}

}  // namespace sundog::bench::loops
