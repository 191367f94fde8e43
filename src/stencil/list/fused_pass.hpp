#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "grid/exchange.hpp"
#include "stencil/list/arrays.hpp"
#include "stencil/pass/deep_halo.hpp"
#include "stencil/stepper.hpp"

namespace sundog::detail::inline stencil {

/// Several stages, of one step or of more, as one exchange and one pass over memory. A CPU takes it
/// in place, as does a GPU that goes by slabs. Else, what neighbouring tiles read goes to its spare
/// array.
class FusedPass {
 public:
  /// Collective. The list and the arrays must outlive this.
  FusedPass(const StageList& list, const PassSchedule& schedule, ListArrays& arrays,
            const Call& call);

  /// Collective. Takes the stages through the `depth` steps that follow `done` others, and records
  /// the probes of each step if told to. `cancelled` is as in StepLaunch.
  void run(const IterateRun& run, std::int64_t done, int depth, bool records_probes,
           const bool* cancelled = nullptr);

  bool works_in_place() const { return flipped_.empty(); }

  std::string describe() const;

 private:
  int target(int variable) const;
  /// The number of the side for the arrays that the variables now lie in.
  int side(const Call& call);

  const StageList& list_;
  ListArrays& arrays_;
  std::vector<int> loaded_;
  std::vector<int> stored_;
  std::vector<int> flipped_;           ///< those of them that go to their spare arrays
  std::vector<DeepHalo> halos_;        ///< of each variable
  std::unique_ptr<Exchange> lasting_;  ///< of the ghosts that no stage changes
  std::int64_t lasting_since_ = 0;     ///< in ListArrays::beginnings
  std::map<std::vector<int>, int> sides_;
  PassFields fields_;
  std::vector<std::unique_ptr<Exchange>> exchanges_;  ///< for each side
  std::unique_ptr<PassEngine> engine_;
};

}  // namespace sundog::detail::inline stencil
