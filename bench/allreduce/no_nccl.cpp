#include "bench/allreduce/peers.hpp"

namespace sundog::bench {

std::optional<Summer> nccl_summer(const Team&, float*, float*, std::int64_t) {
  return std::nullopt;
}

}  // namespace sundog::bench
