#include "pe/start/uncaught.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <mutex>
#include <optional>
#include <utility>

#include <omp.h>

#include <sundog/core/error.hpp>
#include <sundog/pe/launcher.hpp>

#include "pe/start/backoff.hpp"

namespace sundog {
namespace detail::inline pe {
namespace {

/// The error that other processes have too.
struct SharedReport {
  std::mutex mutex;
  std::string message;
  std::optional<NodeControlBlock> node;  ///< none if the report is left to a peer
};

SharedReport& shared_report() {
  static auto* const report = new SharedReport;  // an error may come while static objects are going
  return *report;
}

void print(const char* message) { std::fprintf(stderr, "sundog: %s\n", message); }

void print_once(const char* message, std::atomic<ReportStatus>& status) {
  constexpr double patience_seconds = 1;  // the one that claimed it may be stopped, or dead
  ReportStatus before = ReportStatus::unclaimed;
  if (!status.compare_exchange_strong(before, ReportStatus::claimed)) {
    for (Backoff backoff; backoff.seconds() < patience_seconds; backoff.pause()) {
      if (status == ReportStatus::printed) return;
    }
  }
  print(message);
  status = ReportStatus::printed;
}

/// `runs_exit_handlers` is whether this process will end by way of them, which finalise MPI.
int report(const std::exception& error, bool runs_exit_handlers) {
  std::cout.flush();
  std::fflush(nullptr);
  SharedReport& shared = shared_report();
  const std::lock_guard lock(shared.mutex);
  const bool is_shared = !shared.message.empty() && shared.message == error.what();
  if (is_shared && shared.node) {
    print_once(error.what(), shared.node->report_status());
  } else if (!is_shared || !runs_exit_handlers) {
    print(error.what());
  }
  return dynamic_cast<const InputError*>(&error) ? 2 : 1;
}

std::terminate_handler runtimes_handler = nullptr;

[[noreturn]] void on_terminate() {
  try {
    if (const std::exception_ptr uncaught = std::current_exception()) {
      std::rethrow_exception(uncaught);
    }
  } catch (const Error& error) {
    // exit destroys static objects, which is safe only where main itself could have returned.
    const bool may_exit = gettid() == getpid() && omp_in_parallel() == 0;
    const int status = report(error, may_exit);
    if (may_exit) std::exit(status);
    std::_Exit(status);
  } catch (...) {
    runtimes_handler();
  }
  runtimes_handler();
  std::abort();
}

}  // namespace

UncaughtErrorHandler::UncaughtErrorHandler() noexcept {
  // In libstdc++ and libc++, a null handler stands for the run-time library's own.
  const std::terminate_handler current = std::set_terminate(nullptr);
  runtimes_handler = std::get_terminate();
  std::set_terminate(current == runtimes_handler ? on_terminate : current);
}

// The library may be a plug-in that is being unloaded.
UncaughtErrorHandler::~UncaughtErrorHandler() {
  if (std::get_terminate() == on_terminate) std::set_terminate(runtimes_handler);
}

void leave_report_to_peer(std::string message) {
  const std::lock_guard lock(shared_report().mutex);
  shared_report().message = std::move(message);
  shared_report().node.reset();
}

void share_report_on_node(std::string message, const NodeControlBlock& node) {
  const std::lock_guard lock(shared_report().mutex);
  shared_report().message = std::move(message);
  shared_report().node = node;
}

}  // namespace detail::inline pe

int report_error(const std::exception& error) { return detail::report(error, true); }

}  // namespace sundog
