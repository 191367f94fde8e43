// Fused passes of a list on a GPU: one launch, or two for each slab, with a program for each tile.

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>
#include <utility>

#include "grid/boxes.hpp"
#include "stencil/gpu/launch.hpp"
#include "stencil/gpu/slabs.hpp"
#include "stencil/gpu/tile_program.hpp"

namespace sundog::detail::inline stencil {
namespace {

template <class T>
Allocation on_gpu(const std::vector<T>& values) {
  return upload(MemoryKind::cuda, std::as_bytes(std::span(values)));
}

FusedTiling tiling_of(const PassSchedule& schedule) {
  std::optional<FusedTiling> tiling = choose_fused_tiling(schedule, gpu_sizes());
  if (!tiling) fail("iterate: this PE's GPU has no room for the pass that another PE has chosen");
  return *std::move(tiling);
}

bool fills_walls_in_each_round(const FusedTile& tile, std::span<const TileOperation> operations) {
  return std::ranges::any_of(
      operations.subspan(tile.first_operation, tile.operations),
      [](const TileOperation& operation) {
        const TileTurn& turn = operation.turn;
        return (turn.kind == TileTurn::Kind::constant || turn.kind == TileTurn::Kind::image) &&
               turn.last_ghost - turn.first_ghost > 2 * max_stencil_radius;
      });
}

/// The first half of a pass's steps, rounded up, or the rest.
Pass leg_of(Pass pass, int leg) {
  const int first_depth = pass.depth - pass.depth / 2;
  const int steps_before = leg == 0 ? 0 : first_depth;
  pass.depth = leg == 0 ? first_depth : pass.depth / 2;
  pass.step += steps_before;
  if (pass.rows.first != nullptr) pass.rows.first += pass.rows.row_bytes * steps_before;
  return pass;
}

std::vector<TileArrays> own_arrays(std::span<const PassField> fields) {
  std::vector<TileArrays> arrays;
  for (const PassField& field : fields) {
    arrays.push_back(
        {{field.level0[0]}, {field.level0 + 1, field.level0 + PassField::parts}, {field.output}});
  }
  return arrays;
}

class FusedGpuEngine final : public PassEngine {
 public:
  FusedGpuEngine(PassSchedule schedule, const PassFields& fields)
      : schedule_(std::move(schedule)), fields_(fields) {
    if (schedule_.block().empty()) return;
    tiling_ = tiling_of(schedule_);
    kernel_.emplace(schedule_.program().stages[schedule_.tasks().front().stage].fused.kernel);
    describe_stages();
    if (!goes_by_slabs()) return;
    slabs_ = cut_into_slabs(schedule_, tiling_, gpu_sizes());
    tiling_.tile = slabs_.tile;
    for (int v = 0; v < std::ssize(schedule_.program().variables); ++v) {
      if (schedule_.value_after(0, v) != PassSchedule::none)
        rings_.try_emplace(v, slabs_, *schedule_.program().variables[v].field);
    }
  }

  void set_probes(std::span<const OwnedProbe> probes) override {
    if (std::ranges::equal(probes, probes_)) return;
    probes_.assign(probes.begin(), probes.end());
    programs_.clear();
  }

  // Tiles are few and long, so a launch of the interior alone would leave much of the GPU idle.
  void run_interior(PassKernels, const Pass&) override {}

  void run_rim(PassKernels kernels, const Pass& pass) override {
    if (!kernel_) return;
    const std::vector<PassStage>& stages = schedule_.program().stages;
    for (std::size_t s = 0; s < stages.size(); ++s) {
      if (stages[s].layout == nullptr) continue;
      std::memcpy(launch_.functors + functors_[s], kernels[stages[s].kernels].functor,
                  stages[s].fused.functor_bytes);
    }
    const Programs& programs = programs_for(pass);
    launch_.cancelled = pass.cancelled;
    if (!goes_by_slabs()) return launch(programs, 0, pass);
    for (std::int64_t slab = 0; slab < slabs_.count; ++slab) {
      launch(programs, 2 * slab, leg_of(pass, 0));
      pass.depth > 1 ? launch(programs, 2 * slab + 1, leg_of(pass, 1)) : copy_back(pass, slab);
    }
  }

  std::vector<double> take_rough_changes() override { fail("a fused pass measures no changes"); }

  std::string describe() const override {
    std::string text = concat("GPU tiles of ", to_string(tiling_.tile, schedule_.rank()),
                              " in rings in shared memory, ", tiling_.band,
                              tiling_.band == 1 ? " plane" : " planes", " at a time");
    if (!goes_by_slabs()) return text;
    std::int64_t bytes = 0;
    for (const auto& [variable, ring] : rings_) bytes += ring.bytes();
    return concat(text, ", in place by ", slabs_.count, " slabs through ",
                  divide_up(bytes, 1 << 20), " MiB");
  }

 private:
  struct Programs {
    std::vector<std::int64_t> starts;  ///< the first tile of each launch, and then their end
    Allocation tiles;
    Allocation operations;
  };

  /// Not on a PE without cells, whatever the program says.
  bool goes_by_slabs() const { return kernel_ && schedule_.program().goes_by_slabs; }

  void launch(const Programs& programs, std::int64_t number, const Pass& pass) {
    const std::int64_t first = programs.starts[number];
    const std::int64_t blocks = programs.starts[number + 1] - first;
    if (blocks == 0) return;
    launch_.tiles = reinterpret_cast<const FusedTile*>(programs.tiles.data()) + first;
    launch_.operations = reinterpret_cast<const TileOperation*>(programs.operations.data());
    launch_.probe_rows = pass.rows.first;
    launch_.step = pass.step;
    kernel_->launch({blocks, tiling_.lanes, tiling_.thread_rows, tiling_.shared_bytes}, {&launch_});
  }

  /// The second leg of a pass that has a single step.
  void copy_back(const Pass& pass, std::int64_t slab) const {
    for (const auto& [variable, ring] : rings_) {
      const PassField& field = fields_[pass.side][variable];
      for (const Cells& cells :
           ring.cells(intersection(slabs_.stored(1, slab), field.output.box))) {
        copy_cells(field.output, MemoryKind::cuda, cells, MemoryKind::cuda, cells.box,
                   field.cell.bytes);
      }
    }
  }

  void describe_stages() {
    std::vector<StaggeredEnds> ends;
    for (int bytes = 0; const PassStage& stage : schedule_.program().stages) {
      ends.push_back(stage.layout != nullptr ? stage.layout->end_points() : StaggeredEnds{});
      functors_.push_back(std::exchange(bytes, bytes + functor_room(stage)));
    }
    ends_ = on_gpu(ends);
    std::vector<CellType> types;
    for (const PassVariable& variable : schedule_.program().variables)
      types.push_back(variable.field->cell());
    types_ = on_gpu(types);

    launch_ = {.ends = reinterpret_cast<const StaggeredEnds*>(ends_.data()),
               .period = schedule_.period(),
               .row_cells = tiling_.row_cells,
               .plane_cells = tiling_.plane_cells(),
               .band = tiling_.band,
               .table_entries = tiling_.table_entries,
               .cached_operations = tiling_.cached_operations};
    schedule_.rank() == 3 ? describe_table() : list_operands();
  }

  void describe_table() {
    std::vector<TableEntry> table;
    for (const PassSchedule::Task& task : schedule_.tasks()) {
      const std::size_t first = table.size();
      first_operand_.push_back(static_cast<int>(first / TableEntry::per_load));
      const auto add = [&](int value, int radius) {
        const int ring = schedule_.values()[value].ring;
        for (int by = -radius; by <= radius; ++by) {
          table.push_back({tiling_.rings[ring], static_cast<int>(task.lag) - by,
                           tiling_.plane_cells() * schedule_.rings()[ring].cell_bytes});
        }
      };
      const std::vector<int>& radii = schedule_.program().stages[task.stage].layout->radii;
      for (std::size_t i = 0; i < radii.size(); ++i) add(task.reads[i].value, radii[i]);
      for (const int value : task.writes) add(value, 0);
      table.resize(first + table_entries_of(schedule_, task));
    }
    table_ = on_gpu(table);
    launch_.table = reinterpret_cast<const TableEntry*>(table_.data());
  }

  void list_operands() {
    int operands = 0;
    const auto add = [&](int value) {
      launch_.operands[operands++] = tiling_.rings[schedule_.values()[value].ring];
    };
    for (const PassSchedule::Task& task : schedule_.tasks()) {
      first_operand_.push_back(operands);
      for (const PassSchedule::Read& read : task.reads) add(read.value);
      std::ranges::for_each(task.writes, add);
    }
  }

  std::vector<TileArrays> arrays_of_leg(std::span<const PassField> fields, int leg,
                                        std::int64_t slab) const {
    std::vector<TileArrays> arrays = own_arrays(fields);
    for (const auto& [variable, ring] : rings_) {
      TileArrays& own = arrays[variable];
      (leg == 0 ? own.targets : own.sources) = ring.cells(slabs_.held(slab));
      if (leg == 0) continue;
      // Of the strips, only the ghosts beyond walls may still be right.
      for (const Cells& strip : std::exchange(own.strips, {})) {
        for (const Box<3>& box : shell(strip.box, intersection(strip.box, fields[variable].domain)))
          own.strips.push_back(strip.part(box));
      }
    }
    return arrays;
  }

  /// Appends the tiles of one launch, which stores `stored`.
  void write_launch(const Pass& pass, const Box<3>& stored, std::span<const TileArrays> arrays,
                    std::vector<FusedTile>& all, std::vector<TileOperation>& operations) const {
    if (stored.empty() || pass.depth == 0) return;
    const FusedJob job{schedule_,
                       tiling_,
                       fields_[pass.side],
                       arrays,
                       reinterpret_cast<const CellType*>(types_.data()),
                       first_operand_,
                       functors_,
                       probes_,
                       pass};
    std::vector<FusedTile> others;
    for (const Box<3>& box : tiles(stored, tiling_.tile)) {
      const FusedTile tile = write_tile_program(job, box, operations);
      // A slab is cut to fill whole waves, and has no place for more tiles.
      if (goes_by_slabs() || !fills_walls_in_each_round(tile, operations)) {
        others.push_back(tile);
        continue;
      }
      // All would wait for these, so they start first, and go half as far.
      operations.resize(tile.first_operation);
      Index<3> half = box.extents();
      half[march_axis(schedule_.rank())] -= half[march_axis(schedule_.rank())] / 2;
      for (const Box<3>& piece : tiles(box, half))
        all.push_back(write_tile_program(job, piece, operations));
    }
    all.insert(all.end(), others.begin(), others.end());
  }

  const Programs& programs_for(const Pass& pass) {
    const std::tuple key(pass.side, pass.depth, pass.rows.state, pass.rows.row_bytes);
    if (const auto known = programs_.find(key); known != programs_.end()) return known->second;
    const std::span<const PassField> fields = fields_[pass.side];
    std::vector<std::int64_t> starts{0};
    std::vector<FusedTile> all;
    std::vector<TileOperation> operations;
    if (!goes_by_slabs()) {
      write_launch(pass, schedule_.block(), own_arrays(fields), all, operations);
      starts.push_back(std::ssize(all));
    }
    for (std::int64_t slab = 0; slab < slabs_.count; ++slab) {
      for (const int leg : {0, 1}) {
        write_launch(leg_of(pass, leg), slabs_.stored(leg, slab), arrays_of_leg(fields, leg, slab),
                     all, operations);
        starts.push_back(std::ssize(all));
      }
    }
    return programs_[key] = {std::move(starts), on_gpu(all), on_gpu(operations)};
  }

  PassSchedule schedule_;
  const PassFields& fields_;
  FusedTiling tiling_;
  Slabs slabs_;                      ///< none, unless the program goes by them
  std::map<int, SlabRing> rings_;    ///< then, of each variable that is stored
  std::optional<GpuKernel> kernel_;  ///< none on a PE without cells
  std::vector<int> first_operand_;
  std::vector<int> functors_;
  Allocation table_;
  Allocation ends_;
  Allocation types_;
  std::vector<OwnedProbe> probes_;
  std::map<std::tuple<int, int, int, std::int64_t>, Programs> programs_;
  FusedLaunch launch_{};
};

}  // namespace

std::unique_ptr<PassEngine> make_fused_gpu_engine(const PassSchedule& schedule,
                                                  const PassFields& fields) {
  return std::make_unique<FusedGpuEngine>(schedule, fields);
}

}  // namespace sundog::detail::inline stencil
