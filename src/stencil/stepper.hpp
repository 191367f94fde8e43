#pragma once

#include <cstdint>
#include <span>

#include <sundog/stencil/detail/stage.hpp>

#include "stencil/probe_log.hpp"

namespace sundog::detail::inline stencil {

/// When a run of iterate stops early.
struct StopRule {
  std::int64_t check_every = 0;
  double tolerance = 0;  ///< 0 if it never does

  bool may_stop_after(std::int64_t steps) const {
    return tolerance > 0 && steps % check_every == 0;
  }
  /// Whether a check might stop the run, if all that is known is a rough sum of its squares. That
  /// adds a few thousand terms at most in float before it goes on in double, so it is well within
  /// 1% of the exact one, apart from squares that underflow.
  bool is_in_doubt(double rough_sum) const {
    return !(rough_sum < 1e300) || rough_sum <= 1.01 * tolerance * tolerance + 1e-30;
  }
};

/// What stays the same during one call of iterate.
struct IterateRun {
  const Call& call;
  PassKernels kernels;
  StageSpan stages;  ///< of a list
  std::int64_t first_step;
  StopRule rule;
  ProbeLog* probes;
  bool pauses_at_each_step;  ///< for its end or for a callback

  std::span<const OwnedProbe> owned_probes() const {
    return probes != nullptr ? std::span(probes->owned()) : std::span<const OwnedProbe>();
  }
  ProbeRows probe_rows(std::int64_t done) const {
    return probes != nullptr ? probes->rows_from(done) : ProbeRows{};
  }
};

/// The steps of a run from `done` up to `end`.
struct StepRange {
  std::int64_t done;
  std::int64_t end;
  bool measured;  ///< `norm` will be asked for
  bool last;      ///< `finish` will follow
};

struct StepsTaken {
  std::int64_t done;     ///< the range's end, or an earlier check that needs `norm`
  bool stopped = false;  ///< a `once` has ended the call
};

/// Takes the steps of iterate, of one update or of a list of stages. All that takes an IterateRun
/// or a Call is collective.
class Stepper {
 public:
  /// Each variable that a step writes, and null for any other.
  virtual std::span<const FieldCore* const> states() const = 0;

  /// Settles the depth, which is at most `wanted` unless that is 0, and takes in the fields.
  virtual void begin(const IterateRun& run, int wanted) = 0;
  /// The steps in one pass.
  virtual int depth() const = 0;
  /// Whether a range may have checks before its end. Its passes then screen them by rough sums.
  virtual bool screens_checks() const = 0;
  virtual StepsTaken advance(const IterateRun& run, StepRange range) = 0;
  /// The exact norm of the last step.
  virtual double norm(const Call& call) = 0;
  /// Leaves the states in the fields' own storage.
  virtual void finish() = 0;

 protected:
  ~Stepper() = default;
};

}  // namespace sundog::detail::inline stencil
