#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "pe/roster/failure.hpp"

// The memory that a node's PEs share from the start of a run. Zeroed bytes are its initial state.
namespace sundog::detail::inline pe {

/// Two cache lines, because processors fetch lines in pairs.
inline constexpr std::size_t line_pair = 128;

/// Where one member of a team announces its meetings, using the two slots in turn.
struct MeetingSlots {
  struct alignas(line_pair) Slot {
    std::atomic<std::uint64_t> number;
    std::uint64_t hash;
    std::byte payload[1008];
  };
  Slot slots[2];
};

enum class PeStatus : std::int32_t {
  running,
  returned,  ///< makes no more calls, but still serves one-sided access to its heap
  gone,      ///< serves nothing: an attached PE that has been destroyed
};

/// What one PE publishes to the others of its node: whether it is asleep or has ended, and what it
/// is waiting for.
struct PeControlBlock {
  static constexpr std::int32_t awake = 0;
  static constexpr std::int32_t asleep_for_anyone = -1;
  static constexpr std::size_t longest_call = 199;

  /// Wakes this PE if it sleeps until `rank` does something.
  void wake_for(int rank) {
    const std::int32_t state = sleep.load(std::memory_order_relaxed);
    if (state != awake && (state == rank + 1 || state == asleep_for_anyone)) [[unlikely]] {
      wake();
    }
  }
  void wake();
  /// Sleeps until woken, for at most this long, unless `sleep` no longer holds `state`.
  void sleep_while(std::int32_t state, std::int64_t nanoseconds);

  void set_call(std::string_view text);
  std::string call() const;

  /// A futex: awake, asleep_for_anyone, or one more than the awaited rank.
  alignas(line_pair) std::atomic<std::int32_t> sleep;
  std::atomic<PeStatus> status;

  // This PE's current long wait. Other PEs read it to find deadlocks, and to say who holds them up.
  alignas(line_pair) std::atomic<std::uint64_t> wait_number;  ///< 0 unless in a long wait
  std::atomic<std::uint64_t> checks;  ///< how often a long wait was found unsatisfied
  std::atomic<std::int32_t> needs;    ///< the one PE of this node that can end the wait, or -1
  std::atomic<char> call_text[longest_call + 1];

  MeetingSlots world;
};

/// How far the processes of a node are with printing the run's failure.
enum class ReportStatus : std::int32_t { unclaimed, claimed, printed };

/// The run's first failure, followed by a PeControlBlock for each PE of the node.
class NodeControlBlock {
 public:
  static std::size_t bytes_for(int pes) { return sizeof(Header) + pes * sizeof(PeControlBlock); }

  NodeControlBlock(std::byte* memory, std::shared_ptr<void> owner)
      : header_(reinterpret_cast<Header*>(memory)), owner_(std::move(owner)) {}

  PeControlBlock& of(int local_rank) const {
    return reinterpret_cast<PeControlBlock*>(header_ + 1)[local_rank];
  }

  /// Records the failure, unless one was recorded before.
  void post(const Failure& failure) const { header_->post(failure); }
  /// The first failure, or null.
  const Failure* failure() const { return header_->get(); }
  std::atomic<ReportStatus>& report_status() const { return header_->report_status; }

 private:
  struct alignas(line_pair) Header : FirstFailure {
    std::atomic<ReportStatus> report_status;
  };

  Header* header_;
  std::shared_ptr<void> owner_;
};

}  // namespace sundog::detail::inline pe
