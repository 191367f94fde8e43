#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "stencil/pass/schedule.hpp"

namespace sundog::detail::inline stencil {

/// A probe that this PE owns.
struct OwnedProbe {
  Index<3> point;
  int column;  ///< its place in a row of ProbeRows

  friend bool operator==(const OwnedProbe&, const OwnedProbe&) = default;
};

inline constexpr int max_pass_depth = 64;

/// One pass over memory.
struct Pass {
  int side = 0;  ///< which of the PassFields it reads and writes
  int depth = 0;
  std::int64_t step = 0;
  ProbeRows rows;
  std::uint64_t measured = 0;       ///< a bit for each step whose change is to be summed roughly
  const bool* cancelled = nullptr;  ///< as in StepLaunch
};

/// The fields of a pass, for each set of arrays that it may find them in.
using PassFields = std::vector<std::vector<PassField>>;

/// Those of each stage that a pass names. iterate has one.
using PassKernels = std::span<const Kernels>;

/// Computes passes of up to one depth. The interior needs no ghosts, so it runs while they travel.
class PassEngine {
 public:
  PassEngine() = default;
  PassEngine(const PassEngine&) = delete;
  PassEngine& operator=(const PassEngine&) = delete;
  virtual ~PassEngine() = default;

  /// The probes that later passes record.
  virtual void set_probes(std::span<const OwnedProbe> probes) = 0;
  virtual void run_interior(PassKernels kernels, const Pass& pass) = 0;
  virtual void run_rim(PassKernels kernels, const Pass& pass) = 0;
  /// For each step up to the engine's depth, this PE's rough sum of (new - old)^2, if the last pass
  /// measured it. Waits for that pass.
  virtual std::vector<double> take_rough_changes() = 0;
  /// How passes run, for the log.
  virtual std::string describe() const = 0;
};

// The depth that an engine would run this PE's block at: as near to `wanted` as it can, or for 0
// the one that it expects to be fastest. Either may be 1.
int host_depth(const StencilLayout& layout, int wanted);
int gpu_depth(const StencilLayout& layout, const RegisterPassLimits& stream, int wanted);

// The layouts and the fields must outlive the engine. Given a schedule, it takes sides that are
// added later too.
std::unique_ptr<PassEngine> make_host_engine(PassSchedule schedule, const PassFields& fields);
std::unique_ptr<PassEngine> make_fused_gpu_engine(const PassSchedule& schedule,
                                                  const PassFields& fields);
std::unique_ptr<PassEngine> make_gpu_engine(const StencilLayout& layout, const PassFields& fields,
                                            int depth, const RegisterPassLimits& stream);

}  // namespace sundog::detail::inline stencil
