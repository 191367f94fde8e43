// One-sided operations: checks them, and picks the route.

#include "pe/access/one_sided.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "pe/access/host_operations.hpp"
#include "pe/access/staged_transfer.hpp"
#include "pe/wait/waiter.hpp"

namespace sundog::detail::inline pe {
namespace {

bool on_gpu(HeapLocation location) { return location.segment->side == MemorySide::gpu; }
MemoryKind kind_at(HeapLocation location) {
  return on_gpu(location) ? MemoryKind::cuda : MemoryKind::host;
}
std::byte* local_address(HeapLocation location) {
  return location.segment->local + location.offset;
}

bool is_empty(const Transfer& copy) {
  return copy.element_bytes == 0 ||
         std::any_of(copy.axes, copy.axes + copy.rank, [](auto axis) { return axis.extent == 0; });
}

void require_pe(const OneSided& pe, const Call& call, int rank) {
  if (rank < 0 || rank >= pe.roster.size())
    fail(call, ": there is no PE ", rank, " among ", pe.roster.size());
}

void thread_fence() {
// ThreadSanitizer doesn't model fences, and needs none: every flag is released and acquired.
#ifndef __SANITIZE_THREAD__
  std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
}

/// A put of one aligned word can serve as a flag, so it is a release, and pairs with wait_until.
template <class Word>
bool put_word(std::byte* to, const std::byte* from, std::int64_t bytes) {
  if (bytes != sizeof(Word) || reinterpret_cast<std::uintptr_t>(to) % sizeof(Word) != 0)
    return false;
  Word value = 0;
  std::memcpy(&value, from, sizeof value);
  std::atomic_ref(*reinterpret_cast<Word*>(to)).store(value, std::memory_order_release);
  return true;
}

void copy_on_host(const Transfer& copy, std::byte* far) {
  if (copy.rank > 0) return move_strided(as_copy(copy, far, MemoryKind::host));
  if (copy.direction == Direction::get) {
    std::memmove(copy.near, far, copy.element_bytes);
  } else if (!put_word<std::uint64_t>(far, copy.near, copy.element_bytes) &&
             !put_word<std::uint32_t>(far, copy.near, copy.element_bytes)) {
    std::memmove(far, copy.near, copy.element_bytes);
  }
}

/// Out of line, to keep the making of a std::function off the path of an ordinary put.
[[gnu::noinline]] void hold_back(Jitter& jitter, const Transfer& copy, std::byte* far) {
  jitter.hold_back([copy, far] { copy_on_host(copy, far); });
}

/// An update whose old value isn't needed, so that setting a flag takes no locked instruction.
void signal_on_host(std::byte* flag, const Update& update) {
  if (update.op == AtomicOp::set && update.bytes == 8) {
    std::atomic_ref(*reinterpret_cast<std::uint64_t*>(flag))
        .store(update.operand, std::memory_order_release);
  } else {
    update_on_host(flag, update);
  }
}

void finish_stream(OneSided& pe, const Call& call) {
  pe.gpu->finish(call);
  pe.outstanding.on_stream = false;
}

/// Notes that an operation was enqueued, and waits for it if the call is a blocking one.
void settle(OneSided& pe, const Call& call, Timing timing) {
  pe.outstanding.on_stream = true;
  if (timing == Timing::blocking) finish_stream(pe, call);
}

/// A PE's copies to itself may overlap, which the kernel doesn't allow for.
bool goes_by_kernel(const OneSided& pe, const Transfer& copy) {
  return on_gpu(copy.far) && copy.near_kind == MemoryKind::cuda && copy.rank == 0 &&
         copy.far.segment->bases[copy.pe] && copy.pe != pe.roster.rank();
}

/// Whether a kernel of this PE can apply a read-modify-write to that location on PE `rank`.
bool has_atomics(const OneSided& pe, HeapLocation location, int rank) {
  return !on_gpu(location) || pe.heap.gpu_peer(rank).access == PeerAccess::atomics;
}

/// Another thread's GPU memory, whether or not this PE's kernels can reach it.
std::byte* address_in_process(HeapLocation location, int rank) {
  std::byte* mapped = location.segment->bases[rank];
  return (mapped ? mapped : location.segment->thread_bases[rank]) + location.offset;
}

bool goes_by_nvshmem(OneSided& pe, const Transfer& copy) {
  return on_gpu(copy.far) && copy.rank == 0 && pe.heap.nvshmem() && !pe.roster.maps(copy.pe);
}

/// `signal` may be null.
void transfer_by_nvshmem(OneSided& pe, const Transfer& copy, const Atomic* signal) {
  Nvshmem& nvshmem = *pe.heap.nvshmem();
  const auto bytes = static_cast<std::size_t>(copy.element_bytes);
  const bool direct = copy.near_kind == MemoryKind::cuda && pe.heap.find(copy.near, bytes);
  const std::size_t step = direct ? bytes : Heap::bounce_bytes;
  std::size_t done = 0;
  do {
    const std::size_t length = std::min(step, bytes - done);
    std::byte* far = local_address(copy.far) + done;
    std::byte* near = direct ? copy.near + done : pe.heap.bounce_buffer().local;
    if (copy.direction == Direction::get) {
      nvshmem.get(near, far, length, copy.pe);
      if (!direct) copy_bytes(copy.near + done, copy.near_kind, near, MemoryKind::cuda, length);
    } else {
      if (!direct) copy_bytes(near, MemoryKind::cuda, copy.near + done, copy.near_kind, length);
      if (signal && done + length == bytes) {
        if (done > 0) nvshmem.quiet();  // a signal vouches only for its own piece
        nvshmem.put_signal(far, near, length,
                           reinterpret_cast<std::uint64_t*>(local_address(signal->location)),
                           signal->update.operand, signal->update.op, copy.pe);
      } else {
        nvshmem.put(far, near, length, copy.pe);
      }
    }
    done += length;
  } while (done < bytes);
  pe.outstanding.by_nvshmem = true;
}

void quiet_nvshmem(OneSided& pe) {
  Outstanding& outstanding = pe.outstanding;
  if (!std::exchange(outstanding.by_nvshmem, false) && !outstanding.kernels_use_nvshmem) return;
  pe.heap.nvshmem()->quiet();
  outstanding.on_stream = true;
}

/// Lets the host go on only when what this PE has put on its stream has arrived.
void drain_stream(OneSided& pe, const Call& call) {
  quiet_nvshmem(pe);
  if (pe.outstanding.on_stream) finish_stream(pe, call);
}

/// The network is driven by the host, which must first catch up with the stream.
void leave_stream(OneSided& pe, const Call& call, HeapLocation location, Timing timing) {
  if (timing != Timing::on_stream || !on_gpu(location)) return;
  pe.outstanding.on_stream = true;
  drain_stream(pe, call);
}

/// Between threads whose GPUs have no peer access. Only the CUDA runtime can copy between those,
/// and only contiguous blocks or rows.
void transfer_by_runtime(OneSided& pe, const Call& call, const Transfer& copy, Timing timing) {
  std::byte* far = address_in_process(copy.far, copy.pe);
  if (copy.rank == 0) {
    copy_strided(as_copy(copy, far, MemoryKind::cuda));
    return settle(pe, call, timing);
  }
  finish_stream(pe, call);
  const StagedTransfer staged(call, pe.gpu, copy);
  staged.for_each_stretch([&](std::int64_t offset, const StridedRuns& runs, std::byte* packed) {
    pe.gpu->copy_aside(copy.direction, far + offset, runs, packed);
  });
  if (copy.direction == Direction::get) staged.unpack();
}

/// Has the owner's own GPU or host apply an atomic that this PE can't.
std::uint64_t atomic_at_owner(OneSided& pe, const Call& call, const Atomic& request, bool fetches) {
  if (pe.remote) return pe.remote->atomic(call, request, fetches);
  return pe.gpu->atomic_aside(pe.heap.gpu_peer(request.pe).device,
                              address_in_process(request.location, request.pe), request.update);
}

std::uint64_t load_local(OneSided& pe, HeapLocation location, int bytes) {
  const Update load{AtomicOp::load, bytes};
  if (!on_gpu(location)) return update_on_host(local_address(location), load);
  std::uint64_t value = 0;
  pe.gpu->copy_aside(Direction::get, local_address(location), {1, bytes, bytes},
                     reinterpret_cast<std::byte*>(&value));
  return value;
}

}  // namespace

std::byte* mapped_address(OneSided& pe, const Call& call, HeapLocation location, int rank) {
  require_pe(pe, call, rank);
  if (!location.segment || location.segment->heap != &pe.heap) {
    fail(call, ": the array was not allocated by this PE");
  }
  std::byte* base = location.segment->bases[rank];
  return base ? base + location.offset : nullptr;
}

HeapLocation locate(OneSided& pe, const Call& call, const void* data, const Transfer& shape) {
  if (is_empty(shape)) return {};
  std::int64_t low = 0;
  std::int64_t high = shape.element_bytes;
  for (const Transfer::Axis& axis : std::span(shape.axes, shape.rank)) {
    (axis.far_stride < 0 ? low : high) += (axis.extent - 1) * axis.far_stride;
  }
  const auto location = pe.heap.find(static_cast<const std::byte*>(data) + low, high - low);
  if (!location) fail(call, ": the first View doesn't lie within an array from Pe::allocate");
  return {location->segment, location->offset - low};
}

void transfer(OneSided& pe, const Call& call, const Transfer& copy, Timing timing) {
  if (is_empty(copy)) return require_pe(pe, call, copy.pe);
  std::byte* far = mapped_address(pe, call, copy.far, copy.pe);
  pe.progress.disturb();
  // The caller may be polling for what another node has asked this PE to store.
  if (far && copy.direction == Direction::get && timing == Timing::blocking) pe.progress.serve();
  if (far && !on_gpu(copy.far) && !gpu_reaches(copy.near_kind)) {
    if (timing == Timing::non_blocking && pe.progress.jitter()) {
      return hold_back(*pe.progress.jitter(), copy, far);
    }
    copy_on_host(copy, far);
    pe.roster.control(copy.pe).wake_for(anyone);
  } else if (goes_by_kernel(pe, copy)) {
    const bool puts = copy.direction == Direction::put;
    pe.gpu->copy(puts ? far : copy.near, puts ? copy.near : far, copy.element_bytes, nullptr, {});
    settle(pe, call, timing);
  } else if (far) {
    const StridedCopy sides = as_copy(copy, far, kind_at(copy.far));
    copy.pe == pe.roster.rank() ? move_strided(sides) : copy_strided(sides);
    // A signal in host memory could overtake a copy into host memory that was left on the stream.
    settle(pe, call, on_gpu(copy.far) ? timing : Timing::blocking);
  } else if (goes_by_nvshmem(pe, copy)) {
    transfer_by_nvshmem(pe, copy, nullptr);
    settle(pe, call, timing);
  } else if (pe.roster.is_thread()) {
    transfer_by_runtime(pe, call, copy, timing);
  } else {
    leave_stream(pe, call, copy.far, timing);
    pe.remote->transfer(call, copy, timing == Timing::non_blocking);
  }
}

void put_signal(OneSided& pe, const Call& call, const Transfer& copy, const Atomic& signal,
                Timing timing) {
  std::byte* flag = mapped_address(pe, call, signal.location, signal.pe);
  std::byte* far = mapped_address(pe, call, copy.far, copy.pe);
  if (far && !on_gpu(copy.far) && !on_gpu(signal.location) && !gpu_reaches(copy.near_kind)) {
    pe.progress.disturb();
    if (copy.element_bytes > 0) copy_on_host(copy, far);
    pe.progress.disturb();
    signal_on_host(flag, signal.update);
    return pe.roster.control(copy.pe).wake_for(anyone);
  }
  const bool all_on_gpu = on_gpu(copy.far) && on_gpu(signal.location);
  const bool signals_itself = flag && has_atomics(pe, signal.location, signal.pe);
  // Setting a flag is a plain store, which needs no peer atomics.
  if (all_on_gpu && goes_by_kernel(pe, copy) &&
      (signals_itself || signal.update.op == AtomicOp::set)) {
    pe.gpu->copy(far, copy.near, copy.element_bytes, flag, signal.update);
    return settle(pe, call, timing);
  }
  if (all_on_gpu && goes_by_nvshmem(pe, copy)) {
    transfer_by_nvshmem(pe, copy, &signal);
    return settle(pe, call, timing);
  }
  // The stream keeps data and signal in order, and so does the network. If they may take different
  // routes, the data must arrive before the signal leaves.
  transfer(pe, call, copy, timing);
  if (!far || !all_on_gpu || !signals_itself) drain_stream(pe, call);
  if (!far && signals_itself && pe.remote) pe.remote->quiet(call);
  atomic(pe, call, signal, nullptr, timing);
}

void atomic(OneSided& pe, const Call& call, const Atomic& request, void* old, Timing timing) {
  std::byte* target = mapped_address(pe, call, request.location, request.pe);
  const bool old_on_gpu = timing == Timing::on_stream && on_gpu(request.location);
  pe.progress.disturb();
  if (target && old && !old_on_gpu) {
    // The caller may be spinning on a lock, whose holder needs this PE's service or its CPU.
    pe.progress.serve();
    pe.progress.yield(call);
  }
  std::uint64_t value = 0;
  if (!target || !has_atomics(pe, request.location, request.pe)) {
    leave_stream(pe, call, request.location, timing);
    value = atomic_at_owner(pe, call, request, old != nullptr);
  } else if (!on_gpu(request.location)) {
    value = update_on_host(target, request.update);
    pe.roster.control(request.pe).wake_for(anyone);
  } else if (old_on_gpu || !old) {
    pe.gpu->atomic(target, request.update, old);
    return settle(pe, call, Timing::on_stream);
  } else {
    finish_stream(pe, call);
    value = pe.gpu->atomic_aside(pe.gpu->device(), target, request.update);
  }
  if (!old) return;
  if (old_on_gpu) {
    copy_bytes(old, MemoryKind::cuda, &value, MemoryKind::host, request.update.bytes);
  } else {
    std::memcpy(old, &value, request.update.bytes);
  }
}

std::uint64_t wait_until(OneSided& pe, const Call& call, HeapLocation location,
                         const Condition& condition, Timing timing) {
  std::byte* flag = mapped_address(pe, call, location, pe.roster.rank());
  if (timing == Timing::on_stream && on_gpu(location) && !pe.roster.is_thread() && !pe.remote) {
    pe.gpu->wait_until(flag, condition, anyone);
    settle(pe, call, timing);
    return 0;
  }
  std::uint64_t value = 0;
  wait_until(pe.progress, call, Awaits::signal, anyone,
             [&] { return condition.holds(value = load_local(pe, location, condition.bytes)); });
  pe.progress.disturb();
  return value;
}

bool test(OneSided& pe, const Call& call, HeapLocation location, const Condition& condition) {
  mapped_address(pe, call, location, pe.roster.rank());
  pe.progress.poll();
  if (condition.holds(load_local(pe, location, condition.bytes))) return true;
  pe.progress.yield(call);
  return false;
}

void order_operations(OneSided& pe, const Call& call, Timing timing) {
  // Where there are two routes to one PE, only completing both keeps the order. That is so with
  // NVSHMEM, and for a process of this node whose GPU memory is reached by requests.
  if (pe.heap.nvshmem() || (pe.remote && pe.heap.has_limited_gpu_peer()))
    return complete_operations(pe, call, timing);
  pe.progress.release_held_back();
  if (timing != Timing::on_stream) drain_stream(pe, call);
  thread_fence();
}

void complete_operations(OneSided& pe, const Call& call, Timing timing) {
  pe.progress.release_held_back();
  quiet_nvshmem(pe);
  // Kernels may have stored into symmetric memory without this PE's host knowing.
  if (timing != Timing::on_stream && (pe.outstanding.on_stream || pe.heap.has_gpu_memory())) {
    finish_stream(pe, call);
  }
  if (pe.remote) pe.remote->quiet(call);
  if (timing != Timing::before_meeting) thread_fence();
}

}  // namespace sundog::detail::inline pe
