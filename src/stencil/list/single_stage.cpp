#include "stencil/list/single_stage.hpp"

#include <algorithm>
#include <utility>

#include "grid/ghost_sources.hpp"
#include "stencil/workspace.hpp"

namespace sundog::detail::inline stencil {

SingleStage::SingleStage(const StageList& list, const ListItem& item, ListArrays& arrays)
    : list_(list), stage_(item.stage), layout_(*item.stage.layout), arrays_(arrays) {
  // Of a field that is given twice, the input that is read furthest.
  const auto widest_input = [&](int variable) {
    int widest = -1;
    for (int i = 0; i < std::ssize(stage_.inputs); ++i) {
      if (stage_.inputs[i] == variable && (widest < 0 || layout_.radii[i] > layout_.radii[widest]))
        widest = i;
    }
    return widest;
  };
  for (const int output : stage_.outputs) in_place_.push_back(!reads_around(stage_, output));
  for (int i = 0; i < std::ssize(stage_.inputs); ++i) {
    const FieldCore& field = *layout_.inputs[i];
    if (widest_input(stage_.inputs[i]) != i || (layout_.radii[i] == 0 && !layout_.overruns(field)))
      continue;
    GhostSource& source = ghost_sources_.emplace_back(GhostSource{i});
    if (stage_.walls[i] == WallFunctions{}) continue;
    FieldSpec spec = field.spec();
    for (int axis = 0; axis < 3; ++axis) {
      if (stage_.walls[i][axis][0]) spec.boundary[axis].low = Wall::make(BoundaryKind::function);
      if (stage_.walls[i][axis][1]) spec.boundary[axis].high = Wall::make(BoundaryKind::function);
    }
    source.with_functions = std::make_unique<FieldCore>(field, std::move(spec));
  }
}

int SingleStage::target(std::size_t output) const {
  const int variable = stage_.outputs[output];
  return in_place_[output] ? arrays_.present(variable) : arrays_.spare(variable);
}

SingleStage::Variant& SingleStage::variant(const Call& call) {
  std::vector<int> key;
  key.reserve(stage_.inputs.size() + stage_.outputs.size());
  for (const int input : stage_.inputs) key.push_back(arrays_.present(input));
  for (std::size_t o = 0; o < stage_.outputs.size(); ++o) key.push_back(target(o));
  if (const auto known = variants_.find(key); known != variants_.end()) return known->second;

  Variant variant;
  agree(layout_.team(), call, [&] {
    for (std::size_t n = 0; n < key.size(); ++n) {
      (n < stage_.inputs.size() ? variant.arrays.inputs : variant.arrays.outputs)
          .push_back(arrays_.cells(key[n]));
    }
    if (!stage_.outputs.empty() && !stage_.region)
      variant.step = make_step(layout_, variant.arrays);
  });
  plan_exchanges(variant, call);
  return variants_.emplace(std::move(key), std::move(variant)).first->second;
}

void SingleStage::plan_exchanges(Variant& variant, const Call& call) const {
  std::vector<GhostRequest> lasting;
  std::vector<GhostRequest> changing;
  for (const auto& [input, with_functions] : ghost_sources_) {
    const Variable& variable = list_.variables()[stage_.inputs[input]];
    GhostRequest request = layout_.step_ghosts(input, variant.arrays.inputs[input]);
    request.walls = &wall_cache_of(*variable.field);
    if (with_functions) {
      request.field = with_functions.get();
      add_patches(variant, request, stage_.walls[input]);
    }
    if (variable.is_swapped || variable.has_wall_functions) {
      changing.push_back(request);
    } else if (variable.is_written) {
      lasting.emplace_back(request).which = WhichGhosts::constant;
      changing.emplace_back(request).which = WhichGhosts::changing;
    } else {
      lasting.push_back(request);
    }
  }
  if (!lasting.empty()) variant.lasting = make_exchange(call, lasting);
  if (!changing.empty()) variant.changing = make_exchange(call, changing);
}

void SingleStage::add_patches(Variant& variant, const GhostRequest& request,
                              const WallFunctions& walls) const {
  const FieldCore& field = *request.field;
  for (const Box<3>& box : request.wanted(field.team().rank())) {
    for (const GhostPatch& patch : trace_ghosts(field, box)) {
      std::optional<int> function;  // the last that the patch has gone through
      for (const auto& [wall, layer] : patch.crossings) {
        const std::optional<int> own = walls[wall.axis][wall.side];
        if (own) function = own;
        if (!function) continue;
        // A wall sees the ghost's own index on earlier axes, and its source's on later ones.
        WallPatch& added = variant.patches.emplace_back(
            WallPatch{*function, {request.source.part(patch.box), patch.source, patch.step}});
        for (int axis = 0; axis < wall.axis; ++axis) {
          if (field.grid().periodic(axis)) {
            added.job.index[axis] = wrapped(patch.box.low[axis], field.domain().high[axis]);
          } else {
            added.job.index[axis] = patch.box.low[axis];
          }
          added.job.index_step[axis] = 1;
        }
        added.job.index[wall.axis] =
            wall.side == 0 ? -layer : field.domain().high[wall.axis] + layer - 1;
        if (own) continue;
        added.reflection =
            upload(working_kind(field.kind()), field.reflection(wall.axis, wall.side, layer));
        added.job.reflection = added.reflection.data();
      }
    }
  }
}

/// An output that is read around the region is computed aside, and then copied in.
void SingleStage::update_region(const UpdateStage& update, const Variant& variant,
                                std::int64_t step) const {
  const Box<3> box = intersection(layout_.computed(), stage_.region.value_or(Box<3>()));
  if (box.empty()) return;
  std::vector<Cells> outputs = variant.arrays.outputs;
  for (std::size_t o = 0; o < outputs.size(); ++o)
    outputs[o] = outputs[o].part(layout_.outputs[o]->owned());
  update.run_region({box, variant.arrays.inputs, outputs, layout_.end_points(), step});
  for (std::size_t o = 0; o < outputs.size(); ++o) {
    if (in_place_[o]) continue;
    copy_cells(arrays_.cells(arrays_.present(stage_.outputs[o])), layout_.kind(), outputs[o],
               layout_.kind(), intersection(box, outputs[o].box), layout_.outputs[o]->cell_bytes());
  }
}

bool SingleStage::can_be_cancelled() const {
  return !stage_.outputs.empty() && !stage_.region &&
         std::ranges::none_of(ghost_sources_, [](const GhostSource& source) {
           return source.with_functions != nullptr;
         });
}

void SingleStage::run(const IterateRun& run, std::int64_t done, const bool* cancelled) {
  const std::int64_t step = run.first_step + done;
  Variant& planned = variant(run.call);
  if (planned.lasting && planned.lasting_since != arrays_.beginnings()) {
    planned.lasting->start_and_finish();
    planned.lasting_since = arrays_.beginnings();
  }
  if (planned.changing) planned.changing->start_and_finish();
  for (WallPatch& patch : planned.patches) {
    patch.job.step = step;
    std::get<WallStage>(run.stages[patch.wall]->action).run(patch.job);
  }

  const Stage::Action& action = run.stages[stage_.kernels]->action;
  if (const auto* reduction = std::get_if<ReductionStage>(&action)) {
    reduction->run({layout_.computed(), planned.arrays.inputs, {}, layout_.end_points(), step},
                   layout_.team(), run.call, done);
  } else if (stage_.region) {
    update_region(std::get<UpdateStage>(action), planned, step);
  } else {
    planned.step->set_cancelled(cancelled);
    planned.step->run(run.kernels[stage_.kernels], step);
    for (std::size_t o = 0; o < in_place_.size(); ++o) {
      if (!in_place_[o]) arrays_.flip(stage_.outputs[o]);
    }
  }
}

}  // namespace sundog::detail::inline stencil
