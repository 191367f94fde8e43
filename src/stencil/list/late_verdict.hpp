#pragma once

#include <sundog/exec/spaces.hpp>
#include <sundog/stencil/detail/stage.hpp>

#include "view/gpu.hpp"

namespace sundog::detail::inline stencil {

/// Whether a `once` on a GPU has ended the call. The kernels that follow it learn that on the GPU,
/// so the host can launch them first, and ask while they run.
class LateVerdict {
 public:
  LateVerdict()
      : on_gpu_(MemoryKind::cuda, sizeof(bool), "the verdict of a once"),
        on_host_(MemoryKind::pinned, sizeof(bool), "the verdict of a once"),
        given_(gpu::create_event()) {}
  LateVerdict(const LateVerdict&) = delete;
  LateVerdict& operator=(const LateVerdict&) = delete;
  ~LateVerdict() { gpu::destroy_event(given_); }

  void ask(const OnceStage& once, std::int64_t step) {
    once.enqueue(step, {as_flag(on_gpu_), as_flag(on_host_)});
    gpu::record(given_, Cuda{}.stream());
  }

  /// For kernels that follow `ask` on the stream.
  const bool* cancelled() const { return as_flag(on_gpu_); }

  /// Waits for the `once`, and for nothing after it.
  bool has_stopped() const {
    gpu::synchronize(given_);
    return *as_flag(on_host_);
  }

 private:
  static bool* as_flag(const Allocation& memory) { return reinterpret_cast<bool*>(memory.data()); }

  Allocation on_gpu_;
  Allocation on_host_;
  gpu::Event given_;
};

}  // namespace sundog::detail::inline stencil
