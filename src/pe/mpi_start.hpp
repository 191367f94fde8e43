#pragma once

#include <memory>
#include <vector>

#include "pe/mpi_network.hpp"
#include "pe/state.hpp"

namespace sundog::detail {

struct ProcessStart {
  Start start;
  std::vector<int> cpus;  ///< where to bind this PE; empty to leave it
};

/// Collective: finds the nodes, shares out their cores, and maps each node's board.
ProcessStart start_process(const std::shared_ptr<MpiNetwork>& network, bool attached);

}  // namespace sundog::detail
