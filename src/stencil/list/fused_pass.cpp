#include "stencil/list/fused_pass.hpp"

#include <algorithm>
#include <utility>

#include "grid/labels.hpp"
#include "stencil/gpu/slabs.hpp"

namespace sundog::detail::inline stencil {
namespace {

/// A variable's domain, with the ghosts beyond its walls that any of the stages read. A swap may
/// bring its values to any stage, but their ghosts are then those of the other variable.
Box<3> readable(const PassProgram& program, int variable) {
  const FieldCore& field = *program.variables[variable].field;
  Box<3> box = unbounded_where_periodic(field.grid(), field.domain());
  for (const PassStage& stage : program.stages) {
    for (int i = 0; i < std::ssize(stage.inputs); ++i) {
      if (stage.inputs[i] != variable) continue;
      const Box<3> read = stage.layout->readable(i);
      for (int axis = 0; axis < 3; ++axis) {
        box.low[axis] = std::min(box.low[axis], read.low[axis]);
        box.high[axis] = std::max(box.high[axis], read.high[axis]);
      }
    }
  }
  return box;
}

}  // namespace

FusedPass::FusedPass(const StageList& list, const PassSchedule& schedule, ListArrays& arrays,
                     const Call& call)
    : list_(list), arrays_(arrays) {
  const Team& team = list.grid().team();
  std::vector<Box<3>> blocks(team.size());
  for (int pe = 0; pe < team.size(); ++pe) blocks[pe] = schedule.block_of(pe);
  const bool on_gpu = runs_on_gpu(list.kind());
  const bool by_slabs = schedule.program().goes_by_slabs;
  const Margins first_leg = by_slabs ? leg_margins(schedule) : Margins{};
  std::vector<GhostRequest> lasting;
  agree(team, call, [&] {
    for (int v = 0; v < std::ssize(list.variables()); ++v) {
      const Variable& variable = list.variables()[v];
      const std::optional<Margins>& ghosts = schedule.ghosts_of(v);
      const DeepHalo& halo = halos_.emplace_back(
          *variable.field, [blocks](int pe) { return blocks[pe]; },
          ghosts ? *ghosts + first_leg : Margins{},
          ghosts ? readable(schedule.program(), v) : Box<3>());
      if (schedule.value_after(0, v) != PassSchedule::none) stored_.push_back(v);
      if (on_gpu && !by_slabs && schedule.stores_where_neighbours_load(v)) flipped_.push_back(v);
      if (!ghosts) continue;
      const auto is_its = [&](int load) { return schedule.values()[load].variable == v; };
      if (std::ranges::any_of(schedule.loads(), is_its)) loaded_.push_back(v);
      lasting.push_back(variable.is_written ? halo.request({}, WhichGhosts::constant)
                                            : halo.request(arrays.cells(arrays.present(v))));
    }
    engine_ =
        on_gpu ? make_fused_gpu_engine(schedule, fields_) : make_host_engine(schedule, fields_);
  });
  if (!lasting.empty()) lasting_ = make_exchange(call, lasting);
}

int FusedPass::target(int variable) const {
  return has(flipped_, variable) ? arrays_.spare(variable) : arrays_.present(variable);
}

int FusedPass::side(const Call& call) {
  std::vector<int> key;
  key.reserve(loaded_.size() + stored_.size());
  for (const int variable : loaded_) key.push_back(arrays_.present(variable));
  for (const int variable : stored_) key.push_back(target(variable));
  if (const auto known = sides_.find(key); known != sides_.end()) return known->second;

  std::vector<PassField> fields;
  std::vector<GhostRequest> requests;
  agree(list_.grid().team(), call, [&] {
    for (int v = 0; v < std::ssize(halos_); ++v) {
      const Cells source = has(loaded_, v) ? arrays_.cells(arrays_.present(v)) : Cells{};
      const Cells result = has(stored_, v) ? arrays_.cells(target(v)) : Cells{};
      fields.push_back(halos_[v].between(source, result));
      if (has(loaded_, v) && list_.variables()[v].is_written)
        requests.push_back(halos_[v].request(source, WhichGhosts::changing));
    }
  });
  exchanges_.push_back(requests.empty() ? nullptr : make_exchange(call, requests));
  fields_.push_back(std::move(fields));
  return sides_[key] = static_cast<int>(fields_.size()) - 1;
}

void FusedPass::run(const IterateRun& run, std::int64_t done, int depth, bool records_probes,
                    const bool* cancelled) {
  if (lasting_ && lasting_since_ != arrays_.beginnings()) {
    lasting_->start_and_finish();
    lasting_since_ = arrays_.beginnings();
  }
  const Pass pass{side(run.call), depth, run.first_step + done, run.probe_rows(done), 0, cancelled};
  engine_->set_probes(records_probes ? run.owned_probes() : std::span<const OwnedProbe>());
  Exchange* const exchange = exchanges_[pass.side].get();
  if (exchange != nullptr) exchange->start();
  engine_->run_interior(run.kernels, pass);
  if (exchange != nullptr) exchange->finish();
  engine_->run_rim(run.kernels, pass);
  for (const int variable : flipped_) arrays_.flip(variable);
}

std::string FusedPass::describe() const {
  const auto labels = [&](const std::vector<int>& variables) {
    std::vector<const FieldCore*> fields;
    fields.reserve(variables.size());
    for (const int variable : variables) fields.push_back(list_.variables()[variable].field);
    return fields.empty() ? "nothing" : labels_of(std::span<const FieldCore* const>(fields));
  };
  return concat("loading ", labels(loaded_), " and storing ", labels(stored_), ", ",
                engine_->describe());
}

}  // namespace sundog::detail::inline stencil
