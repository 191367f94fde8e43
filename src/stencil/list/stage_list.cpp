#include "stencil/list/stage_list.hpp"

#include <algorithm>

#include "grid/boxes.hpp"
#include "stencil/list/stage.hpp"
#include "stencil/overlap.hpp"

namespace sundog::detail::inline stencil {
namespace {

using Kind = ListItem::Kind;

template <class... Pieces>
[[noreturn]] void fail_in(StageSpan stages, const ListItem& item, const Pieces&... why) {
  fail("iterate: ", name_of(stages, item.stage.kernels), ": ", why...);
}

/// Calls `visit(input, axis, side)` for each untouched wall that a stage reads across.
template <class Visit>
void for_each_untouched_read(const PassStage& stage, const Visit& visit) {
  for (int i = 0; i < std::ssize(stage.inputs); ++i) {
    for (int wall = 0; wall < 6; ++wall) {
      const int axis = wall / 2;
      const int side = wall % 2;
      if (stage.layout->reads_beyond_wall(i, axis, side) && !stage.walls[i][axis][side] &&
          stage.layout->inputs[i]->wall(axis, side) == BoundaryKind::untouched) {
        visit(i, axis, side);
      }
    }
  }
}

bool has_only_untouched_walls(const FieldCore& field) {
  for (int wall = 0; wall < 6; ++wall) {
    if (field.wall(wall / 2, wall % 2) != BoundaryKind::untouched) return false;
  }
  return true;
}

/// A box around the points of an input that a stage reads, with those that it reaches over a seam.
Box<3> points_read(const PassStage& stage, int input) {
  const StencilLayout& layout = *stage.layout;
  const Box<3> domain = layout.inputs[input]->domain();
  if (!stage.region) return domain;
  Box<3> box = intersection(*stage.region, layout.domain());
  if (box.empty()) return box;
  box = layout.reads(input).around(box);
  for (int axis = 0; axis < 3; ++axis) {
    if (!layout.grid().periodic(axis) ||
        (box.low[axis] >= 0 && box.high[axis] <= domain.high[axis]))
      continue;
    box.low[axis] = 0;
    box.high[axis] = domain.high[axis];
  }
  return box;
}

std::vector<Box<3>> without(const std::vector<Box<3>>& boxes, const Box<3>& hole) {
  std::vector<Box<3>> rest;
  for (const Box<3>& box : boxes) {
    for (const Box<3>& piece : shell(box, intersection(box, hole))) rest.push_back(piece);
  }
  return rest;
}

}  // namespace

StageList::StageList(StageSpan stages) {
  std::vector<WallFunctions> walls;  // of each variable, at this point of the step
  for (int place = 0; place < std::ssize(stages); ++place) {
    const Stage& stage = *stages[place];
    const std::string name = "iterate: " + name_of(stages, place);
    Key& key =
        keys_.emplace_back(Key{stage.signature, fields_of(stage), kernels_of(stage).gpu.fused});
    for (const FieldCore* field : key.fields) variable_of(*field, name);
    walls.resize(variables_.size());

    if (const StageStencil* stencil = stencil_of(stage)) {
      key.layout = std::make_unique<StencilLayout>(layout_of(*stencil));
      key.layout->check(name);
      add_stencil(stage, place, walls);
    } else if (const auto* swap = std::get_if<SwapStage>(&stage.action)) {
      add_swap(*swap, place, name);
    } else if (const auto* wall = std::get_if<WallStage>(&stage.action)) {
      const int variable = variable_of(field_of(wall->field), name);
      const int axis = 3 - grid().rank() + wall->axis;
      if (grid().periodic(axis)) continue;
      walls[variable][axis][wall->side] = place;
      variables_[variable].has_wall_functions = true;
    } else {
      items_.push_back({Kind::once, {.kernels = place}, "it is a once"});
    }
  }
  check_overlaps(stages);
  check_user_ghosts(stages);
  check_temporaries(stages);
}

int StageList::variable_of(const FieldCore& field, const std::string& name) {
  const auto known = std::ranges::find(variables_, &field, &Variable::field);
  if (known != variables_.end()) return static_cast<int>(known - variables_.begin());
  if (!variables_.empty()) check_together(name, *variables_.front().field, field);
  variables_.push_back({&field});
  return static_cast<int>(variables_.size()) - 1;
}

void StageList::add_stencil(const Stage& stage, int place,
                            const std::vector<WallFunctions>& walls) {
  const StencilLayout& layout = *keys_.back().layout;
  const auto* update = std::get_if<UpdateStage>(&stage.action);
  ListItem item{update != nullptr ? Kind::update : Kind::reduction,
                {.layout = &layout, .kernels = place, .fused = keys_.back().fused}};
  for (const FieldCore* field : layout.inputs) {
    item.stage.inputs.push_back(variable_of(*field, ""));
    item.stage.walls.push_back(walls[item.stage.inputs.back()]);
  }
  for_each_untouched_read(item.stage, [&](int input, int axis, int side) {
    const FieldCore& field = *layout.inputs[input];
    Variable& variable = variables_[item.stage.inputs[input]];
    // Without a halo there is no ghost that the user could have set, and an end point reads 0.
    variable.has_user_ghosts |= field.halo()[axis][side] > 0;
    if (variable.has_user_ghosts || !has_only_untouched_walls(field))
      item.obstacle = concat("it reads untouched ghosts of \"", field.label(), "\"");
  });
  if (layout.on_gpu()) {
    if (item.stage.fused.kernel == nullptr) item.obstacle = "no call of `stages` has seen its type";
    for (std::size_t i = 0; i < item.stage.inputs.size(); ++i) {
      const bool has_ghosts = layout.radii[i] > 0 || layout.overruns(*layout.inputs[i]);
      if (has_ghosts && item.stage.walls[i] != WallFunctions{})
        item.obstacle = concat("it reads a `wall` of \"", layout.inputs[i]->label(), "\"");
    }
  }
  if (update == nullptr) {
    item.obstacle = "it is a reduction";
  } else {
    // An index beyond a periodic axis is outside the domain, and not another name for a cell.
    if (update->region) {
      Box<3> domain = grid().domain();
      for (int axis = 0; axis < 3; ++axis) domain.high[axis] += grid().periodic(axis) ? 0 : 1;
      item.stage.region = intersection(*update->region, domain);
    }
    for (const FieldCore* field : layout.outputs) {
      item.stage.outputs.push_back(variable_of(*field, ""));
      variables_[item.stage.outputs.back()].is_written = true;
    }
  }
  items_.push_back(std::move(item));
}

void StageList::add_swap(const SwapStage& swap, int place, const std::string& name) {
  const FieldCore& a = field_of(swap.a);
  const FieldCore& b = field_of(swap.b);
  if (&a == &b) fail(name, ": swap_values is given \"", a.label(), "\" twice");
  const auto kind_of = [](const FieldCore& field, int axis, int side) {
    const BoundaryKind kind = field.wall(axis, side);
    return kind == BoundaryKind::untouched ? BoundaryKind::value : kind;  // as in its Temporary
  };
  for (int axis = 3 - a.rank(); axis < 3; ++axis) {
    const bool walls_differ =
        kind_of(a, axis, 0) != kind_of(b, axis, 0) || kind_of(a, axis, 1) != kind_of(b, axis, 1);
    if (a.staggered(axis) == b.staggered(axis) && (grid().periodic(axis) || !walls_differ))
      continue;
    fail(name, ": swap_values needs fields that are alike in walls and staggering, but has ",
         a.signature(), " and ", b.signature());
  }
  ListItem item{Kind::swap,
                {.outputs = {variable_of(a, ""), variable_of(b, "")}, .kernels = place}};
  for (const int variable : item.stage.outputs)
    variables_[variable].is_written = variables_[variable].is_swapped = true;
  items_.push_back(std::move(item));
}

void StageList::check_overlaps(StageSpan stages) const {
  for (const ListItem& item : items_) {
    for (const int output : item.stage.outputs) {
      const FieldCore& field = *variables_[output].field;
      for (const Variable& other : variables_) {
        if (other.field == &field || overlap_of(field, *other.field) == Overlap::none) continue;
        fail_in(stages, item, "\"", field.label(), "\" is written, but \"", other.field->label(),
                "\" shares its memory; use one of them throughout the list");
      }
    }
  }
}

/// What the user put in a field's ghosts must last for the whole call.
void StageList::check_user_ghosts(StageSpan stages) const {
  const auto has_function = [&](int variable, int axis, int side) {
    return std::ranges::any_of(items_, [&](const ListItem& item) {
      for (std::size_t i = 0; i < item.stage.inputs.size(); ++i) {
        if (item.stage.inputs[i] == variable && item.stage.walls[i][axis][side]) return true;
      }
      return false;
    });
  };
  for (const ListItem& item : items_) {
    for_each_untouched_read(item.stage, [&](int input, int axis, int side) {
      const int number = item.stage.inputs[input];
      const Variable& variable = variables_[number];
      if (!variable.is_swapped && !has_function(number, axis, side)) return;
      fail_in(stages, item, "the ", side == 0 ? "low" : "high", " side of axis ",
              axis - 3 + grid().rank(), " of \"", variable.field->label(),
              "\" is untouched, but its ghosts don't outlast ",
              variable.is_swapped ? "swap_values" : "a later wall",
              "; give it a boundary, such as Boundary::value(0)");
    });
  }
}

void StageList::check_temporaries(StageSpan stages) const {
  std::vector<std::vector<Box<3>>> unwritten(variables_.size());
  for (std::size_t v = 0; v < variables_.size(); ++v) {
    if (variables_[v].is_temporary()) unwritten[v] = {variables_[v].field->domain()};
  }
  for (const ListItem& item : items_) {
    const PassStage& stage = item.stage;
    const auto need = [&](int variable, const Box<3>& box) {
      for (const Box<3>& gap : unwritten[variable]) {
        const Box<3> missing = intersection(gap, box);
        if (missing.empty()) continue;
        fail_in(stages, item, "it reads the Temporary \"", variables_[variable].field->label(),
                "\", but no earlier stage of the step has written ",
                to_string(missing, grid().rank()));
      }
    };
    for (int i = 0; i < std::ssize(stage.inputs); ++i) need(stage.inputs[i], points_read(stage, i));
    for (const int output : stage.outputs) {
      const Box<3> domain = variables_[output].field->domain();
      if (item.kind == Kind::swap) need(output, domain);
      unwritten[output] = without(unwritten[output], stage.region.value_or(domain));
    }
  }
}

bool StageList::matches(StageSpan stages) const {
  return std::ranges::equal(keys_, stages, [](const Key& key, const SharedStage& stage) {
    const StageStencil* stencil = stencil_of(*stage);
    return key.signature == stage->signature && key.fields == fields_of(*stage) &&
           key.fused == kernels_of(*stage).gpu.fused &&
           (stencil == nullptr || (stencil->input_forms == key.layout->input_forms &&
                                   stencil->output_forms == key.layout->output_forms &&
                                   stencil->most_read == key.layout->most_read));
  });
}

PassProgram StageList::program(int first, int last) const {
  PassProgram program;
  for (int i = first; i < last; ++i) program.stages.push_back(items_[i].stage);
  for (int v = 0; v < std::ssize(variables_); ++v) {
    PassVariable& variable = program.variables.emplace_back(
        PassVariable{.field = variables_[v].field, .stored_over = v});
    const auto writes = [v](const ListItem& item) { return has(item.stage.outputs, v); };
    const auto names = [&](const ListItem& item) {
      return writes(item) || has(item.stage.inputs, v);
    };
    const auto next = std::find_if(items_.begin() + last, items_.end(), names);
    const bool is_overwritten = next != items_.end() && !has(next->stage.inputs, v) &&
                                !next->stage.region && next->kind != Kind::swap;
    if (variables_[v].is_temporary()) {
      variable.has_values = std::any_of(items_.begin(), items_.begin() + first, writes);
      variable.is_kept = next != items_.end() && !is_overwritten;
    } else {
      // A field must have its values wherever a `once` may end the call.
      const auto may_stop = [](const ListItem& item) { return item.kind == Kind::once; };
      variable.is_kept = !is_overwritten || std::any_of(items_.begin() + last, next, may_stop);
    }
  }
  return program;
}

}  // namespace sundog::detail::inline stencil
