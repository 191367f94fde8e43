// Fused passes of a list on a GPU: one launch, with a program for each tile.

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>
#include <utility>

#include "grid/boxes.hpp"
#include "stencil/gpu/launch.hpp"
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

class FusedGpuEngine final : public PassEngine {
 public:
  FusedGpuEngine(PassSchedule schedule, const PassFields& fields)
      : schedule_(std::move(schedule)), fields_(fields) {
    if (schedule_.block().empty()) return;
    tiling_ = tiling_of(schedule_);
    kernel_.emplace(schedule_.program().stages[schedule_.tasks().front().stage].fused.kernel);
    describe_stages();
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
    launch_.tiles = reinterpret_cast<const FusedTile*>(programs.tiles.data());
    launch_.operations = reinterpret_cast<const TileOperation*>(programs.operations.data());
    launch_.cancelled = pass.cancelled;
    launch_.probe_rows = pass.rows.first;
    launch_.step = pass.step;
    kernel_->launch({programs.blocks, tiling_.lanes, tiling_.thread_rows, tiling_.shared_bytes},
                    {&launch_});
  }

  std::vector<double> take_rough_changes() override { fail("a fused pass measures no changes"); }

  std::string describe() const override {
    return concat("GPU tiles of ", to_string(tiling_.tile, schedule_.rank()),
                  " in rings in shared memory, ", tiling_.band,
                  tiling_.band == 1 ? " plane" : " planes", " at a time");
  }

 private:
  struct Programs {
    std::int64_t blocks;
    Allocation tiles;
    Allocation operations;
  };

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

  const Programs& programs_for(const Pass& pass) {
    const std::tuple key(pass.side, pass.depth, pass.rows.state, pass.rows.row_bytes);
    if (const auto known = programs_.find(key); known != programs_.end()) return known->second;
    const FusedJob job{schedule_,
                       tiling_,
                       fields_[pass.side],
                       reinterpret_cast<const CellType*>(types_.data()),
                       first_operand_,
                       functors_,
                       probes_,
                       pass};
    std::vector<FusedTile> slow;
    std::vector<FusedTile> others;
    std::vector<TileOperation> operations;
    for (const Box<3>& box : tiles(schedule_.block(), tiling_.tile)) {
      const FusedTile tile = write_tile_program(job, box, operations);
      if (!fills_walls_in_each_round(tile, operations)) {
        others.push_back(tile);
        continue;
      }
      // All would wait for these, so they start first, and go half as far.
      operations.resize(tile.first_operation);
      Index<3> half = box.extents();
      half[march_axis(schedule_.rank())] -= half[march_axis(schedule_.rank())] / 2;
      for (const Box<3>& piece : tiles(box, half))
        slow.push_back(write_tile_program(job, piece, operations));
    }
    slow.insert(slow.end(), others.begin(), others.end());
    return programs_[key] = {std::ssize(slow), on_gpu(slow), on_gpu(operations)};
  }

  PassSchedule schedule_;
  const PassFields& fields_;
  FusedTiling tiling_;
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
