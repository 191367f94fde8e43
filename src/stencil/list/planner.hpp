#pragma once

#include <vector>

#include "stencil/list/stage_list.hpp"
#include "stencil/pass/schedule.hpp"

namespace sundog::detail::inline stencil {

/// Which items of a list share a pass over memory.
struct Fusion {
  /// For each item: the end of the fused pass that starts with it, or 0 if none does.
  std::vector<int> pass_ends;
  /// The steps in a pass. Above 1, the whole list is one pass.
  int depth = 1;
  bool by_slabs = false;  ///< that pass, on a GPU
};

/// The schedule of the pass that takes these items.
PassSchedule schedule_of(const StageList& list, int first, int last, const Fusion& fusion);

/// Whether every stage that reads ghosts is taken in a pass, even a pass of its own. That is done
/// where it can be for a field that lacks ghosts, which would else be copied to a twin and back.
bool reads_ghosts_only_in_passes(const StageList& list);

struct FusionRequest {
  /// If above 0, all that can be fused is, with as many steps to a pass as can be, up to this.
  int depth = 0;
  /// Whether the fields must be back in their own arrays after each step. No pass is then deeper
  /// than one step, and on a GPU a pass leaves them in their spare ones.
  bool one_step = false;

  friend bool operator==(const FusionRequest&, const FusionRequest&) = default;
};

/// Not collective: what is fastest for this PE's block.
Fusion choose_fusion(const StageList& list, FusionRequest request);

}  // namespace sundog::detail::inline stencil
