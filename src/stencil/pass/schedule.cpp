#include "stencil/pass/schedule.hpp"

#include <algorithm>
#include <utility>

namespace sundog::detail::inline stencil {
namespace {

void cover(std::optional<Margins>& margins, const Margins& more) {
  if (!margins) margins.emplace();
  margins->cover(more);
}

/// A GPU takes all cells whole, and lists no forms.
CellForm form_of(const std::vector<CellForm>& forms, std::size_t field) {
  return forms.empty() ? CellForm{} : forms[field];
}

/// Whether a variable's ghosts may differ from those that came with a value from memory.
bool changes_walls(const PassProgram& program, int variable) {
  return std::ranges::any_of(program.stages, [&](const PassStage& stage) {
    const bool writes = std::ranges::count(stage.outputs, variable) > 0;
    // A second leg loads new cells, beside ghosts that are images of the old ones.
    if (writes && (stage.layout == nullptr || program.goes_by_slabs)) return true;
    for (std::size_t i = 0; i < stage.inputs.size(); ++i) {
      if (stage.inputs[i] == variable && stage.walls[i] != WallFunctions{}) return true;
    }
    return false;
  });
}

}  // namespace

/// What each variable holds while the steps are unrolled.
class PassSchedule::Bindings {
 public:
  explicit Bindings(PassSchedule& schedule) : schedule_(schedule) {
    for (int v = 0; v < std::ssize(schedule.program_.variables); ++v) held_.push_back({.from = v});
  }

  void begin_step() {
    for (std::size_t v = 0; v < held_.size(); ++v) {
      if (!schedule_.program_.variables[v].has_values) held_[v] = {};
    }
  }
  void assign(int variable, int value) { held_[variable] = {.value = value}; }
  void swap(int a, int b) { std::swap(held_[a], held_[b]); }

  /// The variable's value, which is loaded in that form if it still lies in memory.
  int get(int variable, CellForm form) {
    const auto [value, from] = held_[variable];
    if (value != none || from == none) return value;
    if (const int known = find(variable, form); known != none) return known;
    schedule_.values_.push_back({from, form});
    return schedule_.loads_.emplace_back(static_cast<int>(schedule_.values_.size()) - 1);
  }

  /// The same, but none unless it is at hand in that form.
  int find(int variable, CellForm form) const {
    const auto [value, from] = held_[variable];
    if (value != none) return schedule_.values_[value].form == form ? value : none;
    const auto load = std::ranges::find_if(schedule_.loads_, [&, from = from](int known) {
      return schedule_.values_[known].variable == from && schedule_.values_[known].form == form;
    });
    return load == schedule_.loads_.end() ? none : *load;
  }

 private:
  struct Held {
    int value = none;
    int from = none;  ///< the variable in whose array it lies
  };

  PassSchedule& schedule_;
  std::vector<Held> held_;
};

PassSchedule::PassSchedule(PassProgram program, int depth) : program_(std::move(program)) {
  unroll(depth);
  place_tasks();
  for (int steps = 1; steps <= depth; ++steps) extents_.push_back(extent_for(steps));
  find_ghosts();
}

void PassSchedule::unroll(int depth) {
  Bindings bindings(*this);
  for (int step = 0; step < depth; ++step) {
    bindings.begin_step();
    for (int s = 0; s < std::ssize(program_.stages); ++s) {
      const PassStage& stage = program_.stages[s];
      stage.layout != nullptr ? add_task(s, step, bindings)
                              : bindings.swap(stage.outputs[0], stage.outputs[1]);
    }
    std::vector<int>& results = results_.emplace_back(program_.variables.size(), none);
    for (const PassStage& stage : program_.stages) {
      for (const int variable : stage.outputs) {
        if (program_.variables[variable].is_kept) results[variable] = bindings.get(variable, {});
      }
    }
  }
}

void PassSchedule::add_task(int number, int step, Bindings& bindings) {
  const PassStage& stage = program_.stages[number];
  const StencilLayout& layout = *stage.layout;
  const auto get = [&](int variable, CellForm form) {
    const int value = bindings.get(variable, form);
    if (value != none && values_[value].form != form) is_feasible_ = false;
    return value;
  };
  Task task{number, step, layout.domain(), layout.end_points()};
  task.in_place = program_.writes_in_place;
  for (int i = 0; i < std::ssize(stage.inputs); ++i) {
    task.reads.push_back(read_of(stage, i, get(stage.inputs[i], form_of(layout.input_forms, i))));
  }
  for (std::size_t o = 0; o < stage.outputs.size(); ++o) {
    const int variable = stage.outputs[o];
    const CellForm form = form_of(layout.output_forms, o);
    task.replaces.push_back(stage.region ? get(variable, form) : bindings.find(variable, form));
    task.writes.push_back(static_cast<int>(values_.size()));
    values_.push_back({variable, form});
    bindings.assign(variable, task.writes.back());
  }
  tasks_.push_back(std::move(task));
}

PassSchedule::Read PassSchedule::read_of(const PassStage& stage, int input, int value) {
  const StencilLayout& layout = *stage.layout;
  const FieldCore& field = *layout.inputs[input];
  const Margins cells = layout.reads(input);
  Read read{.value = value,
            .cells = cells,
            .needs = cells,
            .has_walls = std::ranges::count(loads_, value) > 0 &&
                         !changes_walls(program_, stage.inputs[input]),
            .corners = layout.corners || layout.overruns(field)};
  for (int axis = 0; axis < 3 && !read.has_walls; ++axis) {
    const auto reads_images = [&](int side) {
      const BoundaryKind kind = field.wall(axis, side);
      return layout.reads_beyond_wall(input, axis, side) &&
             (stage.walls[input][axis][side] ||
              (kind != BoundaryKind::value && kind != BoundaryKind::untouched));
    };
    // The outermost ghost's image lies furthest from the last point that is computed.
    const std::int64_t extent = field.domain().high[axis];
    const auto image_of = [&](std::int64_t ghost) {
      const std::int64_t image =
          image_in_wall(BoundaryKind::mirror, ghost, extent, field.staggered(axis));
      if (image < 0 || image >= extent) is_feasible_ = false;
      return image;
    };
    if (reads_images(0)) {
      read.needs.high[axis] = std::max(cells.high[axis], image_of(-cells.low[axis]));
    }
    if (const std::int64_t last = layout.domain().high[axis] - 1; reads_images(1)) {
      read.needs.low[axis] = std::max(cells.low[axis], last - image_of(last + cells.high[axis]));
    }
  }
  return read;
}

/// Gives the tasks and the values their lags, and the values their rings.
void PassSchedule::place_tasks() {
  const int march = march_axis(rank());
  /// A value's planes are free from lag `release` on, once task `last` has had its turn.
  struct Use {
    int last = none;
    std::int64_t release = 0;
    std::int64_t soonest = INT64_MAX;  ///< the least lag at which a task wants its planes
    int overwrites = none;             ///< the value that it is computed on top of
    bool is_overwritten = false;
  };
  std::vector<Use> uses(values_.size());
  const auto for_each_source = [&](const Task& task, const auto& visit) {
    for (const Read& read : task.reads) visit(read.value, read.needs);
    for (const int old : task.replaces) {
      if (old != none && program_.stages[task.stage].region) visit(old, Margins{});
    }
  };
  for (int t = 0; t < std::ssize(tasks_); ++t) {
    for_each_source(tasks_[t], [&](int value, const Margins&) { uses[value].last = t; });
    for (const int value : tasks_[t].writes) uses[value].last = t;
  }

  for (int t = 0; t < std::ssize(tasks_); ++t) {
    Task& task = tasks_[t];
    const PassStage& stage = program_.stages[task.stage];
    for_each_source(task, [&](int value, const Margins& needs) {
      task.lag = std::max(task.lag, values_[value].lag + needs.high[march]);
    });
    // In place, the kernel takes the ragged ends of split rows a cell at a time.
    const bool may_overwrite =
        !program_.is_measured &&
        (stage.region || std::ranges::all_of(stage.layout->output_forms, &CellForm::is_whole));
    for (std::size_t o = 0; o < task.writes.size() && may_overwrite; ++o) {
      const int old = task.replaces[o];
      const auto reads_old = [&](const Read& read) { return read.value == old; };
      const auto reads_around = [&](const Read& read) {
        return reads_old(read) && read.needs != Margins{};
      };
      if (old == none || uses[old].last != t || std::ranges::any_of(task.reads, reads_around))
        continue;
      uses[task.writes[o]].overwrites = old;
      uses[old].is_overwritten = true;
      task.lag = std::max(task.lag, uses[old].release);
      task.in_place |= std::ranges::any_of(task.reads, reads_old);
    }
    for_each_source(task, [&](int value, const Margins& needs) {
      uses[value].release = std::max(uses[value].release, task.lag + needs.low[march]);
      uses[value].soonest = std::min(uses[value].soonest, task.lag - needs.high[march]);
    });
    for (const int value : task.writes) values_[value].lag = uses[value].release = task.lag;
  }

  std::vector<int> holders;  // of each ring, so far
  const auto put = [&](int number, int ring) {
    Value& value = values_[number];
    if (ring == none) {
      ring = static_cast<int>(rings_.size());
      rings_.push_back({cell_bytes(number), value.form,
                        program_.variables[value.variable].stays_in_memory, value.lag, 0});
      holders.emplace_back();
    }
    value.ring = ring;
    rings_[ring].last_lag = uses[number].release;
    holders[ring] = number;
  };
  // Taking over a ring keeps the planes between its two values alive, and saves a round's worth.
  const std::int64_t widest_gap = rank() == 3 ? 1 : 4;
  const auto free_ring = [&](int number, int task) {
    const Value& value = values_[number];
    int best = none;
    for (int r = 0; r < std::ssize(rings_); ++r) {
      const Use& held = uses[holders[r]];
      const std::int64_t gap = value.lag - held.release;
      const bool fits = rings_[r].cell_bytes == cell_bytes(number) && rings_[r].form == value.form;
      if (fits && held.last < task && !held.is_overwritten && gap >= 0 && gap <= widest_gap &&
          (best == none || rings_[r].last_lag > rings_[best].last_lag)) {
        best = r;
      }
    }
    return best;
  };
  for (const int load : loads_) {
    if (uses[load].last != none)
      values_[load].lag = std::min(uses[load].soonest, lag_of_overwrite(values_[load].variable));
    put(load, none);
  }
  for (int t = 0; t < std::ssize(tasks_); ++t) {
    for (const int value : tasks_[t].writes) {
      const int old = uses[value].overwrites;
      put(value, old != none ? values_[old].ring : free_ring(value, t));
    }
  }
}

/// The least lag at which anything is stored in a variable's array.
std::int64_t PassSchedule::lag_of_overwrite(int variable) const {
  std::int64_t lag = INT64_MAX;
  for (const std::vector<int>& results : results_) {
    for (std::size_t v = 0; v < results.size(); ++v) {
      if (results[v] == none || program_.variables[v].stored_over != variable) continue;
      // A value that a swap passes on is itself a load, whose lag may be still to come.
      lag = std::min(lag, std::ranges::count(loads_, results[v]) > 0 ? 0 : values_[results[v]].lag);
    }
  }
  return lag;
}

bool PassSchedule::stores_in_place(int variable) const {
  return value_after(0, variable) != none && std::ranges::any_of(loads_, [&](int load) {
           return values_[load].variable == program_.variables[variable].stored_over;
         });
}

bool PassSchedule::stores_where_neighbours_load(int variable) const {
  return value_after(0, variable) != none && std::ranges::any_of(loads_, [&](int load) {
           return values_[load].variable == program_.variables[variable].stored_over &&
                  extents_.back().values[load].value_or(Margins{}) != Margins{};
         });
}

PassSchedule::Extent PassSchedule::extent_for(int depth) const {
  Extent extent;
  extent.tasks.resize(tasks_.size() / results_.size() * depth);
  extent.values.resize(values_.size());
  extent.stored_as.assign(values_.size(), none);
  for (int step = 0; step < depth; ++step) {
    for (int variable = 0; variable < std::ssize(results_[step]); ++variable) {
      const int value = results_[step][variable];
      if (value == none) continue;
      cover(extent.values[value], {});  // any step may be probed
      if (step == depth - 1) extent.stored_as[value] = variable;
    }
  }
  for (auto t = std::ssize(extent.tasks) - 1; t >= 0; --t) {
    const Task& task = tasks_[t];
    std::optional<Margins>& computed = extent.tasks[t];
    for (const int value : task.writes) {
      if (const auto& wanted = extent.values[value]) cover(computed, *wanted);
    }
    if (!computed) continue;
    for (const Read& read : task.reads) cover(extent.values[read.value], *computed + read.needs);
    for (const int old : task.replaces) {
      if (old != none && program_.stages[task.stage].region) cover(extent.values[old], *computed);
    }
  }
  const int march = march_axis(rank());
  for (std::size_t v = 0; v < values_.size(); ++v) {
    const std::optional<Margins>& margins = extent.values[v];
    if (!margins) continue;
    extent.first_front = std::min(extent.first_front, values_[v].lag - margins->low[march]);
    extent.end_front = std::max(extent.end_front, values_[v].lag + margins->high[march]);
  }
  return extent;
}

void PassSchedule::find_ghosts() {
  const Extent& deepest = extents_.back();
  ghosts_.resize(program_.variables.size());
  for (const int load : loads_) {
    const std::optional<Margins>& margins = deepest.values[load];
    if (!margins) continue;
    cover(ghosts_[values_[load].variable], *margins);
    loaded_margins_.cover(*margins);
  }
  margins_ = loaded_margins_;
  for (std::size_t t = 0; t < tasks_.size(); ++t) {
    const std::optional<Margins>& computed = deepest.tasks[t];
    const PassStage& stage = program_.stages[tasks_[t].stage];
    for (int i = 0; computed && i < std::ssize(stage.inputs); ++i) {
      const Read& read = tasks_[t].reads[i];
      cover(ghosts_[stage.inputs[i]], *computed + read.needs);
      margins_.cover(*computed + read.needs);
      margins_.cover(*computed + Margins{stage.layout->radius(i), stage.layout->radius(i)});
    }
  }
}

Index<3> PassSchedule::period() const {
  Index<3> period;
  for (int axis = 3 - rank(); axis < 3; ++axis) {
    if (grid().periodic(axis)) period[axis] = grid().domain().high[axis];
  }
  return period;
}

Box<3> PassSchedule::block_of(int pe) const {
  Box<3> block = grid().owned_by(pe);
  for (const PassStage& stage : program_.stages) {
    for (const int variable : stage.outputs) {
      const Box<3> owned = program_.variables[variable].field->owned_by(pe);
      for (int axis = 0; axis < 3; ++axis)
        block.high[axis] = std::max(block.high[axis], owned.high[axis]);
    }
  }
  return block;
}

int PassSchedule::cell_bytes(int value) const {
  return program_.variables[values_[value].variable].field->cell_bytes();
}

std::int64_t PassSchedule::loaded_bytes() const {
  std::int64_t bytes = 0;
  for (const int load : loads_) bytes += cell_bytes(load);
  return bytes;
}

std::int64_t PassSchedule::stored_bytes() const {
  std::int64_t bytes = 0;
  for (const int value : results_.back()) bytes += value == none ? 0 : cell_bytes(value);
  return bytes;
}

}  // namespace sundog::detail::inline stencil
