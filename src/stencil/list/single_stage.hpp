#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "grid/exchange.hpp"
#include "stencil/list/arrays.hpp"
#include "stencil/step.hpp"
#include "stencil/stepper.hpp"

namespace sundog::detail::inline stencil {

/// An update or a reduction as a sweep of its own after an exchange of its own, as `apply` runs it.
class SingleStage {
 public:
  /// The arguments must outlive this.
  SingleStage(const StageList& list, const ListItem& item, ListArrays& arrays);

  /// Collective. Runs the stage of the step that follows `done` others. `cancelled` is as in
  /// StepLaunch, and null unless the stage can be.
  void run(const IterateRun& run, std::int64_t done, const bool* cancelled);

  /// Whether the engine's step is all that writes cells, or calls the user's functions.
  bool can_be_cancelled() const;

 private:
  /// An input whose ghosts are read.
  struct GhostSource {
    int input;
    std::unique_ptr<FieldCore> with_functions;  ///< the field, with the walls that a `wall` has set
  };

  /// Ghosts that an exchange leaves as images, to go through the function of a `wall`, or through
  /// a reflection after it.
  struct WallPatch {
    int wall;  ///< the place of that stage in the list
    WallJob job;
    Allocation reflection;
  };

  /// What is planned for each set of arrays that the stage finds its variables in.
  struct Variant {
    StepArrays arrays;
    std::unique_ptr<Exchange> lasting;  ///< of the ghosts that no stage changes
    std::int64_t lasting_since = 0;     ///< in ListArrays::beginnings
    std::unique_ptr<Exchange> changing;
    std::vector<WallPatch> patches;
    std::unique_ptr<SingleStep> step;
  };

  int target(std::size_t output) const;
  Variant& variant(const Call& call);
  void plan_exchanges(Variant& variant, const Call& call) const;
  void add_patches(Variant& variant, const GhostRequest& request, const WallFunctions& walls) const;
  void update_region(const UpdateStage& update, const Variant& variant, std::int64_t step) const;

  const StageList& list_;
  const PassStage& stage_;
  const StencilLayout& layout_;
  ListArrays& arrays_;
  std::vector<bool> in_place_;  ///< of each output
  std::vector<GhostSource> ghost_sources_;
  std::map<std::vector<int>, Variant> variants_;
};

}  // namespace sundog::detail::inline stencil
