#pragma once

#include <memory>
#include <vector>

#include <sundog/pe/detail/embedding.hpp>

#include "pe/api/state.hpp"
#include "pe/transport/mpi/network.hpp"

namespace sundog::detail::inline pe {

struct ProcessStart {
  PeConfig config;
  std::vector<int> cpus;  ///< where to bind this PE; empty to leave it
};

/// Throws a failure that all processes of a run throw, none being lost. `rank` is this one's.
[[noreturn]] void raise_shared(const Failure& failure, int rank);

/// Collective. This process's settings. If any process has a bad one, all throw the same
/// InputError.
RunSettings read_settings_together(MPI_Comm communicator);

/// Collective: finds the nodes, shares out their cores, and maps each node's control block.
ProcessStart start_process(const std::shared_ptr<MpiNetwork>& network, const RunSettings& settings,
                           bool attached, Threads threads);

}  // namespace sundog::detail::inline pe
