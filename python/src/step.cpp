#include "step.hpp"

#include <algorithm>
#include <cstring>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <sundog/stencil/detail/stage.hpp>
#include <sundog/view/detail/host_threads.hpp>

#include "gpu.hpp"
#include "iteration.hpp"
#include "reduce.hpp"

namespace sundog::detail::python {
namespace {

std::vector<Owner> owners_of(const Fields& fields) {
  std::vector<Owner> owners;
  owners.reserve(fields.size());
  for (const FieldHandle* field : fields) owners.push_back(field->owner());
  return owners;
}

void run_wall(const Function& function, const WallJob& job) {
  const Compiled& code = function.code();
  const void* functor = function.kernels().functor;
  if (code.host != nullptr) return code.host->ghosts(functor, job);
  launch_over(job.ghosts.box, code.other_gpu_kernel, {functor, &job});
}

/// A CPU shares a region among its threads, along the longest axis.
void run_region(const Function& function, const PointJob& job) {
  if (const void* kernel = function.code().other_gpu_kernel) {
    return launch_over(job.box, kernel,
                       {function.kernels().functor, &job.box, job.inputs.data(), job.outputs.data(),
                        &job.ends, &job.step});
  }
  constexpr std::int64_t points_worth_a_thread = 4096;
  int axis = 0;
  for (const int other : {1, 2}) axis = job.box.extent(other) > job.box.extent(axis) ? other : axis;
  const auto threads =
      std::clamp<std::int64_t>(job.box.size() / points_worth_a_thread, 1, current_threads());
  fork(static_cast<int>(threads), [&](int part, int parts) {
    PointJob share = job;
    share.box.low[axis] += share_start(job.box.extent(axis), part, parts);
    share.box.high[axis] = job.box.low[axis] + share_start(job.box.extent(axis), part + 1, parts);
    function.code().host->region(function.kernels().functor, share);
  });
}

/// A list of stages, for one call. Python keeps all that is added alive until that is over.
class Step {
 public:
  void add_update(Function& function, const Fields& outputs, const Fields& inputs,
                  const std::optional<std::pair<Integers, Integers>>& region, const Site& site) {
    const Compiled& code = function.code();
    UpdateStage stage{
        {owners_of(outputs), owners_of(inputs), code.radii, code.corners, code.most_read},
        function.kernels()};
    if (const HostExports* host = code.host) {
      stage.stencil.output_forms.assign(host->output_forms, host->output_forms + outputs.size());
      stage.stencil.input_forms.assign(host->input_forms, host->input_forms + inputs.size());
    }
    if (region) {
      stage.region = Box<3>(index_of(region->first, 0), index_of(region->second, 1));
      stage.run_region = [&function](const PointJob& job) { run_region(function, job); };
    }
    functions_.push_back(&function);
    add(std::move(stage), site);
  }

  /// `result` has no axes, or one with an element for each step.
  void add_reduction(const FieldHandle& field, Reduction reduction, const WritableArray& result,
                     const Site& site) {
    ReductionStage stage{{{field.owner()}, {field.owner()}, {0}}, name_of(reduction)};
    const bool is_record = result.ndim() > 0;
    if (is_record) stage.record_length = result.shape_ptr()[0];
    stage.run = [this, &field, reduction, first = result.data(),
                 number = number_type_in(result.dtype()),
                 stride = is_record ? result.stride(0) : 0](const PointJob& job, const Team& team,
                                                            const Call& call, std::int64_t row) {
      const Reduced value =
          reduce_cells({job.inputs[0].part(job.box), field.numbers.type, field.core().cell_bytes(),
                        field.core().kind(), reduction},
                       team, call);
      visit_scalar({.number = number, .components = 1}, [&]<class T>(T) {
        static_cast<T*>(first)[row * stride] =
            std::visit([](auto exact) { return static_cast<T>(exact); }, value);
      });
      refresh();
    };
    add(std::move(stage), site);
  }

  void add_once(nb::handle function, const Site& site) {
    add(OnceStage{[this, function](std::int64_t step) {
          const nb::gil_scoped_acquire gil;
          world_->is_interrupted();  // or Python would raise it at the function's first line
          const nb::object answer = function(step);
          refresh();
          return answer.is_none() || static_cast<bool>(nb::bool_(answer));
        }},
        site);
  }

  void add_swap(const FieldHandle& a, const FieldHandle& b, const Site& site) {
    add(SwapStage{a.owner(), b.owner()}, site);
  }

  void add_wall(Function& function, const FieldHandle& field, int axis, int side,
                const Site& site) {
    functions_.push_back(&function);
    add(WallStage{field.owner(), axis, side, function.kernels(),
                  [&function](const WallJob& job) { run_wall(function, job); }},
        site);
  }

  /// `kernel` was compiled for the functions of `updates`, in that order.
  void fuse(const Compiled& kernel, const std::vector<const Compiled*>& updates) {
    std::vector<const void*> direct_steps;
    direct_steps.reserve(updates.size());
    for (const Compiled* update : updates) direct_steps.push_back(update->kernels.gpu.direct_step);
    give_fused_kernel(stages_, kernel.other_gpu_kernel, direct_steps);
  }

  Iteration::Outcome iterate(World& world, Iteration& iteration, const Site& site) {
    world_ = &world;
    return iteration.run(world, functions_, [&](std::int64_t steps, const IterateOptions& options) {
      const std::vector<SharedStage> stages = std::move(stages_);  // so that they go in this turn
      return run_stages(stages, steps, options, site);
    });
  }

 private:
  void add(Stage::Action action, const Site& site) {
    stages_.push_back(make_stage(std::move(action), nullptr, site));
  }
  void refresh() const {
    for (Function* function : functions_) function->refresh();
  }

  std::vector<SharedStage> stages_;
  std::vector<Function*> functions_;
  World* world_ = nullptr;
};

}  // namespace

void bind_step(nb::module_& module) {
  nb::class_<Step>(module, "Step")
      .def(nb::init<>())
      .def("add_update", &Step::add_update, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
           nb::arg())
      .def("add_reduction", &Step::add_reduction, nb::arg(), nb::arg(), nb::arg().noconvert(),
           nb::arg())
      .def("add_once", &Step::add_once)
      .def("add_swap", &Step::add_swap)
      .def("add_wall", &Step::add_wall)
      .def("fuse", &Step::fuse)
      .def("iterate", &Step::iterate);
}

}  // namespace sundog::detail::python
