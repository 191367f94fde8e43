#include "stencil/list/list_plan.hpp"

#include <algorithm>
#include <utility>

#include "core/log.hpp"
#include "stencil/change.hpp"
#include "stencil/list/planner.hpp"
#include "stencil/list/stage.hpp"

namespace sundog::detail::inline stencil {
namespace {

StageList agreed_list(const ListCall& call) {
  std::optional<StageList> list;
  agree(first_field_of(call.stages).team(), call.call, [&] { list.emplace(call.stages); });
  return std::move(list).value();  // NOLINT(bugprone-unchecked-optional-access): or agree throws
}

/// The choice of the first PE that has cells. Exchanges follow from it, so all must take it.
Fusion agree_on_fusion(const StageList& list, FusionRequest wanted, const Call& call) {
  const GridCore& grid = list.grid();
  int chooser = 0;
  while (chooser + 1 < grid.team().size() && grid.owned_by(chooser).empty()) ++chooser;
  const Fusion mine = choose_fusion(list, wanted);
  std::vector<int> words = mine.pass_ends;
  words.insert(words.end(), {mine.depth, mine.by_slabs ? 1 : 0});
  std::vector<int> all(words.size() * grid.team().size());
  allgather_bytes(grid.team(), call, std::as_bytes(std::span(words)),
                  std::as_writable_bytes(std::span(all)));
  const auto chosen = std::span(all).subspan(chooser * words.size(), words.size());
  return {{chosen.begin(), chosen.end() - 2}, chosen.end()[-2], chosen.back() == 1};
}

}  // namespace

ListPlan::ListPlan(const ListCall& call)
    : list_(agreed_list(call)), arrays_(list_, !reads_ghosts_only_in_passes(list_)) {
  for (const Variable& variable : list_.variables()) {
    depend_on(*variable.field);
    states_.push_back(variable.is_written && !variable.is_temporary() ? variable.field : nullptr);
  }
  agree(list_.grid().team(), call.call, [&] {
    for (int v = 0; v < std::ssize(states_); ++v) {
      if (!list_.variables()[v].is_temporary()) arrays_.cells(ListArrays::home(v));
    }
  });
}

void ListPlan::plan(const IterateRun& run, FusionRequest wanted) {
  planned_for_.reset();
  pieces_.clear();
  const Fusion fusion = agree_on_fusion(list_, wanted, run.call);
  depth_ = fusion.depth;
  for (int first = 0; first < std::ssize(list_.items()); first = pieces_.back().last) {
    const ListItem& item = list_.items()[first];
    Piece piece{first, std::max(fusion.pass_ends[first], first + 1)};
    if (fusion.pass_ends[first] > 0) {
      const PassSchedule schedule = schedule_of(list_, first, piece.last, fusion);
      piece.pass = std::make_unique<FusedPass>(list_, schedule, arrays_, run.call);
    } else if (item.stage.layout != nullptr) {
      piece.single = std::make_unique<SingleStage>(list_, item, arrays_);
    }
    pieces_.push_back(std::move(piece));
  }
  planned_for_ = wanted;
  if (logs_info()) log(run);
}

void ListPlan::log(const IterateRun& run) const {
  for (const Piece& piece : pieces_) {
    const ListItem& item = list_.items()[piece.first];
    const std::string first = name_of(run.stages, item.stage.kernels);
    if (piece.pass) {
      log_info("iterate: ", first, " to ",
               name_of(run.stages, list_.items()[piece.last - 1].stage.kernels), " are fused, ",
               depth_, depth_ == 1 ? " step" : " steps", " per pass, ", piece.pass->describe());
    } else if (item.kind != ListItem::Kind::swap) {
      log_info("iterate: ", first, " runs alone", item.obstacle.empty() ? "" : ": ", item.obstacle);
    }
  }
}

void ListPlan::begin(const IterateRun& run, int wanted) {
  arrays_.begin();
  const FusionRequest request{wanted, run.pauses_at_each_step};
  if (planned_for_ != request) plan(run, request);
}

bool ListPlan::has_stopped() {
  const std::optional<ListArrays::Places> places = std::exchange(places_at_once_, std::nullopt);
  if (!places || !verdict_->has_stopped()) return false;
  arrays_.return_to(*places);
  return true;
}

bool ListPlan::take_step(const IterateRun& run, std::int64_t done) {
  places_at_once_.reset();
  for (const Piece& piece : pieces_) {
    const PassStage& stage = list_.items()[piece.first].stage;
    const auto* once = std::get_if<OnceStage>(&run.stages[stage.kernels]->action);
    if ((once != nullptr || (piece.single && !piece.single->can_be_cancelled())) && has_stopped())
      return false;
    const bool* cancelled = places_at_once_ ? verdict_->cancelled() : nullptr;
    if (piece.pass) {
      piece.pass->run(run, done, 1, false, cancelled);
    } else if (piece.single) {
      piece.single->run(run, done, cancelled);
    } else if (once == nullptr) {
      arrays_.swap(stage.outputs[0], stage.outputs[1]);
    } else if (once->enqueue) {
      if (!verdict_) verdict_ = std::make_unique<LateVerdict>();
      verdict_->ask(*once, run.first_step + done);
      places_at_once_ = arrays_.places();
    } else if (!once->run(run.first_step + done)) {
      return false;
    }
  }
  if (has_stopped()) return false;
  if (run.probes != nullptr)
    run.probes->record(done, arrays_.cells(arrays_.present(run.probes->state())));
  return true;
}

void ListPlan::keep_states(const Call& call) {
  if (before_.empty()) {
    std::vector<Storage> copies;
    agree(list_.grid().team(), call, [&] {
      for (const FieldCore* state : states_)
        copies.push_back(state != nullptr ? state->allocate() : Storage{});
    });
    before_ = std::move(copies);
  }
  for (int v = 0; v < std::ssize(states_); ++v) {
    if (states_[v] == nullptr) continue;
    copy_cells(before_[v].cells, list_.kind(), arrays_.cells(arrays_.present(v)), list_.kind(),
               states_[v]->owned(), states_[v]->cell_bytes());
  }
}

StepsTaken ListPlan::take_steps(const IterateRun& run, StepRange range) {
  std::int64_t done = range.done;
  const std::int64_t end = range.end - (range.measured ? 1 : 0);
  if (depth_ > 1) {
    FusedPass& pass = *pieces_.front().pass;
    std::int64_t passes = divide_up(end - done, depth_);
    // One pass more takes less than a copy back from the spare arrays.
    if (!pass.works_in_place() && passes < end - done) passes += passes % 2;
    for (; passes > 0; --passes) {
      const auto depth = static_cast<int>(divide_up(end - done, passes));
      pass.run(run, done, depth, true);
      done += depth;
    }
  }
  for (; done < range.end; ++done) {
    if (done == end) keep_states(run.call);
    if (!take_step(run, done)) return {done, true};
  }
  return {done};
}

StepsTaken ListPlan::advance(const IterateRun& run, StepRange range) {
  try {
    return take_steps(run, range);
  } catch (...) {
    finish();  // so that the fields hold what the stages before the failure gave them
    throw;
  }
}

double ListPlan::norm(const Call& call) {
  StepChange change(list_.grid().team());
  for (int v = 0; v < std::ssize(states_); ++v) {
    if (states_[v] != nullptr)
      change.add(*states_[v], arrays_.cells(arrays_.present(v)), before_[v].cells);
  }
  return change.norm(call);
}

}  // namespace sundog::detail::inline stencil
