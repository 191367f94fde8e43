#include "stencil/list/stage.hpp"

#include <algorithm>
#include <utility>

#include <sundog/stencil/temporary.hpp>

#include "stencil/call_check.hpp"

namespace sundog::detail::inline stencil {
namespace {

std::vector<const FieldCore*> cores_of(const std::vector<Owner>& handles) {
  std::vector<const FieldCore*> cores;
  cores.reserve(handles.size());
  for (const Owner& handle : handles) cores.push_back(&field_of(handle));
  return cores;
}

/// Calls `use` with the stencil in the form that `apply` has.
template <class Use>
auto with_call(const StageStencil& stencil, const Kernels& kernels, const Use& use) {
  const auto outputs = cores_of(stencil.outputs);
  const auto inputs = cores_of(stencil.inputs);
  return use(StencilCall{outputs, inputs, stencil.radii, stencil.corners, stencil.most_read,
                         stencil.output_forms, stencil.input_forms, kernels});
}

/// Checks a stage by itself, and gives its signature.
struct Examine {
  std::string operator()(const UpdateStage& stage) const {
    with_call(stage.stencil, stage.kernels,
              [](const StencilCall& call) { check_call("stage", call); });
    const StencilLayout layout = layout_of(stage.stencil);
    return concat(layout.signature(),
                  stage.region ? ", where " + to_string(*stage.region, layout.rank()) : "");
  }
  std::string operator()(const ReductionStage& stage) const {
    return concat(stage.record_length ? "a record of " : "a reduction by ", stage.operation, ", ",
                  layout_of(stage.stencil).signature());
  }
  std::string operator()(const OnceStage&) const { return "once"; }
  std::string operator()(const SwapStage& stage) const {
    return concat("a swap of ", field_of(stage.a).signature(), " and ",
                  field_of(stage.b).signature());
  }
  std::string operator()(const WallStage& stage) const {
    const FieldCore& field = field_of(stage.field);
    if (stage.axis < 0 || stage.axis >= field.rank()) {
      fail("wall: \"", field.label(), "\" has axes 0 to ", field.rank() - 1, ", not ", stage.axis);
    }
    return concat("the ", stage.side == 0 ? "low" : "high", " wall of axis ", stage.axis, " of ",
                  field.signature());
  }
};

}  // namespace

Owner make_temporary(std::string_view label, const Owner& grid, FieldSpec spec, SourceLine where) {
  spec.temporary = true;
  for (int axis = 0; axis < 3; ++axis) {
    for (Boundary* wall : {&spec.boundary[axis].low, &spec.boundary[axis].high}) {
      if (Wall::kind(*wall) == BoundaryKind::untouched) *wall = Boundary::value(0);
    }
  }
  return Owner(new FieldCore(label, grid, std::move(spec), nullptr, where));
}

SharedStage make_stage(Stage::Action action, std::shared_ptr<const void> functor,
                       SourceLine where) {
  std::string signature = std::visit(Examine{}, action);
  return std::make_shared<const Stage>(
      Stage{std::move(action), std::move(functor), to_string(where), std::move(signature)});
}

void give_fused_kernel(std::span<SharedStage> stages, const void* kernel,
                       std::span<const void* const> direct_steps) {
  for (SharedStage& stage : stages) {
    const auto* update = std::get_if<UpdateStage>(&stage->action);
    if (update == nullptr || update->kernels.gpu.fused.kernel == kernel) continue;
    const auto known = std::ranges::find(direct_steps, update->kernels.gpu.direct_step);
    if (known == direct_steps.end()) continue;
    Stage changed = *stage;
    FusedUpdate& fused = std::get<UpdateStage>(changed.action).kernels.gpu.fused;
    fused.kernel = kernel;
    fused.number = static_cast<int>(known - direct_steps.begin());
    stage = std::make_shared<const Stage>(std::move(changed));
  }
}

const StageStencil* stencil_of(const Stage& stage) {
  if (const auto* update = std::get_if<UpdateStage>(&stage.action)) return &update->stencil;
  const auto* reduction = std::get_if<ReductionStage>(&stage.action);
  return reduction != nullptr ? &reduction->stencil : nullptr;
}

StencilLayout layout_of(const StageStencil& stencil) {
  return with_call(stencil, {}, [](const StencilCall& call) { return StencilLayout(call); });
}

Kernels kernels_of(const Stage& stage) {
  if (const auto* update = std::get_if<UpdateStage>(&stage.action)) return update->kernels;
  const auto* wall = std::get_if<WallStage>(&stage.action);
  return wall != nullptr ? wall->kernels : Kernels{};
}

std::vector<const FieldCore*> fields_of(const Stage& stage) {
  if (const auto* swap = std::get_if<SwapStage>(&stage.action))
    return {&field_of(swap->a), &field_of(swap->b)};
  if (const auto* wall = std::get_if<WallStage>(&stage.action)) return {&field_of(wall->field)};
  const StageStencil* stencil = stencil_of(stage);
  if (stencil == nullptr) return {};
  std::vector<const FieldCore*> fields = cores_of(stencil->outputs);
  for (const Owner& input : stencil->inputs) fields.push_back(&field_of(input));
  return fields;
}

std::string name_of(StageSpan stages, std::size_t place) {
  return concat("stage ", place + 1, " (", stages[place]->place, ")");
}

const FieldCore& first_field_of(StageSpan stages) {
  for (const SharedStage& stage : stages) {
    if (const auto fields = fields_of(*stage); !fields.empty()) return *fields.front();
  }
  fail("iterate: the list has no stage that names a field");
}

void compare_lists(const Team& team, StageSpan stages, SourceLine where) {
  struct Summary {
    std::uint64_t hash;
    std::size_t size;
  };
  Call all("stages");
  for (const SharedStage& stage : stages) all.with("", stage->signature);
  const std::vector<Summary> lists =
      allgather_values(team, Call("iterate", where), Summary{all.hash(), stages.size()});
  if (std::ranges::count(lists, all.hash(), &Summary::hash) == team.size()) return;
  for (std::size_t place = 0; place < std::ranges::max(lists, {}, &Summary::size).size; ++place) {
    const std::string what = place < stages.size() ? stages[place]->signature : "none";
    meet(team, Call("iterate", concat("stage ", place + 1, ": ", what), where));
  }
}

void check_records(StageSpan stages, std::int64_t steps) {
  for (std::size_t place = 0; place < stages.size(); ++place) {
    const auto* reduction = std::get_if<ReductionStage>(&stages[place]->action);
    if (reduction == nullptr) continue;
    if (const std::int64_t length = reduction->record_length.value_or(steps); length < steps) {
      fail("iterate: ", name_of(stages, place), ": the record has ", length, " elements, but ",
           steps, " steps are to be recorded");
    }
  }
}

}  // namespace sundog::detail::inline stencil
