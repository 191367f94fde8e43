#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "stencil/list/fused_pass.hpp"
#include "stencil/list/late_verdict.hpp"
#include "stencil/list/planner.hpp"
#include "stencil/list/single_stage.hpp"
#include "stencil/workspace.hpp"

namespace sundog::detail::inline stencil {

struct ListCall {
  StageSpan stages;
  const Call& call;
};

/// Advances the fields of a list of stages, by fused passes and by stages that run alone.
class ListPlan final : public KeptPlan, public Stepper {
 public:
  /// Collective, once the PEs have compared their lists.
  explicit ListPlan(const ListCall& call);
  bool matches(const ListCall& call) const { return list_.matches(call.stages); }

  std::span<const FieldCore* const> states() const override { return states_; }
  void begin(const IterateRun& run, int wanted) override;
  int depth() const override { return depth_; }
  bool screens_checks() const override { return false; }
  StepsTaken advance(const IterateRun& run, StepRange range) override;
  double norm(const Call& call) override;
  void finish() override { arrays_.finish(); }

 private:
  /// Consecutive items that run together.
  struct Piece {
    int first;
    int last;
    std::unique_ptr<FusedPass> pass;      ///< of several
    std::unique_ptr<SingleStage> single;  ///< of one update or reduction
  };

  void plan(const IterateRun& run, FusionRequest wanted);
  void log(const IterateRun& run) const;
  StepsTaken take_steps(const IterateRun& run, StepRange range);
  /// False if a `once` has ended the call.
  bool take_step(const IterateRun& run, std::int64_t done);
  /// Whether a `once` that the host has run ahead of ended the call. If so, undoes what followed
  /// it.
  bool has_stopped();
  void keep_states(const Call& call);

  StageList list_;
  ListArrays arrays_;
  std::vector<const FieldCore*> states_;
  std::optional<FusionRequest> planned_for_;
  std::vector<Piece> pieces_;
  int depth_ = 1;
  std::vector<Storage> before_;  ///< each state before the last measured step
  std::unique_ptr<LateVerdict> verdict_;
  std::optional<ListArrays::Places> places_at_once_;  ///< while its verdict is open
};

}  // namespace sundog::detail::inline stencil
