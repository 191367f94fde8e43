#pragma once

#include <limits>
#include <memory>

#include "stencil/list/stage_list.hpp"
#include "stencil/pass/schedule.hpp"

namespace sundog::detail::inline stencil {

/// What the ways to run the items of one list would take on this PE's hardware. Costs are per cell
/// and step, in a unit of the hardware's own.
class PassCosts {
 public:
  static constexpr double impossible = std::numeric_limits<double>::infinity();
  /// Of a pass that can run, but should only where nothing else can.
  static constexpr double last_resort = 1e12;

  explicit PassCosts(const StageList& list) : list_(list) {}
  PassCosts(const PassCosts&) = delete;
  PassCosts& operator=(const PassCosts&) = delete;
  virtual ~PassCosts() = default;

  virtual bool can_run(const PassSchedule& schedule) const = 0;
  /// Whether a pass of several steps reaches so far that no deeper one is worth a look.
  virtual bool is_too_deep(const PassSchedule& schedule) const = 0;

  /// Whether the spare arrays that a pass would write take little more memory than its stages need
  /// as calls of `apply`.
  virtual bool affords_spares(const PassSchedule& schedule) const = 0;

  /// Of an update.
  virtual double alone(const PassStage& stage) const = 0;
  virtual double fused(const PassSchedule& schedule) const = 0;
  /// Of moving a variable from its spare array when the call ends.
  virtual double copy(const FieldCore& field) const = 0;

 protected:
  /// Of the grid's cells, those that the stage computes.
  double share_of(const PassStage& stage) const;
  /// The bytes that it reads and writes for a cell, wherever they come from.
  static double bytes_touched(const PassStage& stage);

  const StageList& list_;
};

std::unique_ptr<PassCosts> host_costs(const StageList& list);
std::unique_ptr<PassCosts> gpu_costs(const StageList& list);

}  // namespace sundog::detail::inline stencil
