#include "bench/loops/peers.hpp"

namespace sundog::bench::loops {

std::vector<Peer> kokkos_peers(bool) { return {}; }

}  // namespace sundog::bench::loops
