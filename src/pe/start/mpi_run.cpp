// PEs as processes: the start and end of a run, and of an attached PE.

#include <sundog/mpi.hpp>

#include <algorithm>
#include <mutex>

#include <sundog/pe/detail/launcher.hpp>

#include "pe/environment/topology.hpp"
#include "pe/start/backoff.hpp"
#include "pe/start/mpi_start.hpp"
#include "pe/start/retire.hpp"
#include "pe/start/run.hpp"
#include "pe/start/uncaught.hpp"
#include "pe/transport/cuda/gpu.hpp"
#include "pe/transport/mpi/lifetime.hpp"
#include "pe/transport/nvshmem/nvshmem.hpp"
#include "pe/wait/wait_monitor.hpp"

namespace sundog::detail::inline pe {
namespace {

/// The PEs of this process that must be closed, or kept alive, until MPI ends.
struct Process {
  struct Attached {
    std::shared_ptr<MpiNetwork> network;
    std::weak_ptr<PeState> pe;
  };

  std::mutex mutex;
  std::vector<Attached> attached;
  /// Runs whose PEs never all came to the end. MPI may still use their memory, and can't
  /// be finalised.
  std::vector<std::shared_ptr<PeState>> stranded;
  bool hooked = false;
};

Process& this_process() {
  static auto* const process = new Process;  // it is needed until after static objects have gone
  return *process;
}

Failure failure_of(const PeState& pe) {
  return pe.roster.failure() ? *pe.roster.failure() : Failure{};
}

/// MPI_Finalize calls this first, while MPI still works.
int before_finalize(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*extra*/) {
  std::vector<Process::Attached> attached = std::exchange(this_process().attached, {});
  for (const auto& [network, weak] : attached) {
    if (const auto pe = weak.lock()) {
      pe->progress.end(PeStatus::returned);
      network->leave(failure_of(*pe));
    }
  }
  for (Backoff backoff; !attached.empty(); backoff.pause()) {
    std::erase_if(attached, [](const Process::Attached& entry) {
      const auto pe = entry.pe.lock();
      if (pe && !entry.network->all_have_left()) pe->progress.serve();
      return entry.network->close_further();
    });
  }
  stop_nvshmem();
  return MPI_SUCCESS;
}

void hook_finalize() {
  const std::lock_guard lock(this_process().mutex);
  if (std::exchange(this_process().hooked, true)) return;
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, before_finalize, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
}

void require_mpi(std::string_view call, MPI_Comm communicator) {
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  if (initialized == 0) fail(call, ": call MPI_Init first");
  if (finalized != 0) fail(call, ": MPI has been finalised");
  if (communicator == MPI_COMM_NULL) fail(call, ": the communicator is MPI_COMM_NULL");
  int is_inter = 0;
  MPI_Comm_test_inter(communicator, &is_inter);
  if (is_inter != 0) fail(call, ": PEs need an intracommunicator");
  if (run_history().lost_a_pe) fail(call, ": an earlier run lost one of its PEs");
  hook_finalize();
}

/// Serves the others until all PEs have ended, and closes the network. Once the run has failed it
/// waits only a little, and returns false if that wasn't enough.
bool wait_for_all_pes(PeState& pe, MpiNetwork& network) {
  constexpr double grace_seconds = 2.5;
  const Call call("the end of the run", nowhere);
  network.leave(failure_of(pe));
  WaitMonitor monitor(pe.roster, pe.progress.settings(), Awaits::stragglers, anyone);
  std::optional<double> failed_at;
  double next_review = 0.05;
  for (Backoff backoff; !network.close_further(); backoff.pause()) {
    if (!network.all_have_left()) pe.progress.serve();
    const double seconds = backoff.seconds();
    if (seconds < next_review) continue;
    next_review = seconds + 0.05;
    if (pe.roster.failure()) {
      if (!failed_at) failed_at = seconds;
      if (seconds > *failed_at + grace_seconds) return false;
    } else if (const std::string reason = monitor.judge(to_string(call), seconds);
               !reason.empty()) {
      pe.roster.post_failure(Failure::of(
          pe.roster.rank(), false, concat("PE ", pe.roster.rank(), ": ", call, ": ", reason)));
    }
  }
  return true;
}

void start_launched(int launched) {
  start_mpi();
  if (mpi_processes() == 1 && launched > 1) {
    refuse("a launcher started at least ", launched,
           " processes, but MPI sees only one: use the mpirun of "
           "the MPI that Sundog was built with, or srun's --mpi option; "
           "SUNDOG_LAUNCHER=none runs each process alone");
  }
}

}  // namespace

void run_processes(int launched, const Body& body) {
  start_launched(launched);
  run(MPI_COMM_WORLD, body);
}

Pe join_job(Threads threads) {
  const int launched = launched_processes();
  if (launched == 0 && mpi_processes() <= 1) return start_alone();
  start_launched(launched);
  return attach(MPI_COMM_WORLD, threads);
}

Pe attach(MPI_Comm communicator, Threads threads) {
  require_mpi("Pe::attach", communicator);
  follow_users_device();
  const RunSettings settings = read_settings_together(communicator);
  const auto network = std::make_shared<MpiNetwork>(communicator);
  const auto end = [network](PeState* pe) {
    retire(std::unique_ptr<PeState>(pe), [&](PeState& ended) {
      if (network->has_left()) return;
      ended.progress.end(PeStatus::gone);
      network->leave(failure_of(ended));
    });
  };
  const std::shared_ptr<PeState> pe(
      new PeState(start_process(network, settings, true, threads).config), end);
  {
    const std::lock_guard lock(this_process().mutex);
    std::erase_if(this_process().attached, [](const Process::Attached& earlier) {
      return earlier.pe.expired() && earlier.network->close_further();
    });
    this_process().attached.push_back({network, pe});
  }
  if (reporting_rank() < 0 && pe->roster.size() > 1) reporting_rank() = pe->roster.rank();
  return Pe(pe->make_world());
}

}  // namespace sundog::detail::inline pe

namespace sundog {

void run(MPI_Comm communicator, const std::function<void(Pe&)>& body) {
  using namespace detail;
  require_mpi("run", communicator);
  const bool failed_before = std::exchange(run_history().last_failed, true);
  const RunSettings settings = read_settings_together(communicator);  // throws on all, or on none
  run_history().last_failed = failed_before;
  const auto network = std::make_shared<MpiNetwork>(communicator);
  ProcessStart started = start_process(network, settings, false, Threads::shared_out);
  const auto pe = std::make_shared<PeState>(started.config);

  ++run_history().in_progress;
  std::exception_ptr error;
  {
    const Binding binding(started.cpus);
    error = run_pe(pe, body);
  }
  pe->mapper.close_gpu_mappings();  // the other PEs free that memory once all have ended
  const bool closed = wait_for_all_pes(*pe, *network);
  --run_history().in_progress;
  if (!closed) {
    run_history().lost_a_pe = true;
    this_process().stranded.push_back(pe);
  }

  const Failure first = closed && network->verdict() ? network->verdict() : failure_of(*pe);
  run_history().last_failed = static_cast<bool>(first);
  leave_report_to_peer({});
  if (!first) return;
  if (!closed) share_report_on_node(first.text, started.config.roster.control);
  if (error && first.rank == pe->roster.rank()) std::rethrow_exception(error);
  if (!closed) first.raise();
  raise_shared(first, pe->roster.rank());
}

}  // namespace sundog
