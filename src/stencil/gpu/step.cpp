// Single steps on a GPU: chooses between the direct and the staged kernel, and shapes their blocks.

#include "stencil/step.hpp"

#include <algorithm>
#include <optional>

#include "stencil/gpu/launch.hpp"
#include "stencil/machine.hpp"

namespace sundog::detail::inline stencil {
namespace {

/// What the kernels' templates work out from the types of the cells.
struct UpdateSizes {
  explicit UpdateSizes(const StencilLayout& layout) : radius(std::ranges::max(layout.radii)) {
    for (const FieldCore* field : layout.inputs)
      largest_cell = std::max(largest_cell, field->cell_bytes());
    for (const FieldCore* field : layout.outputs) {
      largest_cell = std::max(largest_cell, field->cell_bytes());
      output_bytes += field->cell_bytes();
    }
    vector_cells = step_vector_cells(largest_cell);
  }

  int radius;
  int largest_cell = 0;
  int output_bytes = 0;
  int vector_cells;
};

/// Where a staged block keeps its planes in shared memory.
struct Staging {
  int lanes;
  int rows;
  std::vector<StagedInput> inputs;
  std::vector<int> outputs;
  int bytes = 0;
};

Staging lay_out(const StencilLayout& layout, const UpdateSizes& sizes, int lanes, int rows) {
  Staging staging{lanes, rows};
  const int rank = layout.rank();
  const int planes_ahead = staged_planes_ahead(rank, sizes.largest_cell);
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < layout.inputs.size(); ++i) {
    const int size = layout.inputs[i]->cell_bytes();
    const int radius = layout.radii[i];
    const int reach = rank > 1 ? radius : 0;
    const bool in_registers =
        stays_in_registers(rank, radius, layout.corners, size, sizes.vector_cells);
    const int planes_read = !in_registers ? 2 * reach + 1 : layout.corners ? 1 : reach + 1;
    // The words before a row's first cell lie at the end of the row before.
    const std::int64_t beside = round_up(radius * size, word_bytes(aligned_cells * size));
    const std::int64_t row_cells = std::int64_t{lanes} * sizes.vector_cells +
                                   round_up(divide_up(2 * beside, size), aligned_cells);
    const int row_radius = rank == 3 ? radius : 0;
    const std::int64_t plane_bytes = (rows + 2 * row_radius) * row_cells * size;
    const std::int64_t start = bytes + round_up(round_up(radius, aligned_cells) * size, 16);
    const std::int64_t ring_bytes = (planes_read + planes_ahead) * plane_bytes;
    staging.inputs.push_back({.corner = static_cast<int>(start + row_radius * row_cells * size),
                              .row_bytes = static_cast<int>(row_cells * size),
                              .plane_bytes = static_cast<int>(plane_bytes),
                              .ring_bytes = static_cast<int>(ring_bytes)});
    bytes = round_up(start + ring_bytes, 16);
  }
  for (const FieldCore* field : layout.outputs) {
    staging.outputs.push_back(static_cast<int>(bytes));
    if (is_large_cell(field->cell_bytes()))
      bytes += std::int64_t{lanes} * rows * field->cell_bytes();
  }
  staging.bytes = static_cast<int>(std::min<std::int64_t>(bytes, INT32_MAX));
  return staging;
}

/// The largest tile of up to so many lanes that fits, unless even a few warps don't.
std::optional<Staging> largest_tile(const StencilLayout& layout, const UpdateSizes& sizes,
                                    int lanes) {
  const StepExtents extents = step_extents(layout.computed().extents(), layout.rank());
  const std::int64_t vectors = divide_up(extents.columns, sizes.vector_cells);
  const int room = gpu_sizes().shared_bytes;
  const int threads = most_staged_threads(sizes.output_bytes);
  while (lanes > warp_lanes && lanes / 2 >= vectors) lanes /= 2;
  int rows = layout.rank() == 3 ? std::min(threads / lanes, extents.rows) : 1;
  constexpr int fewest_threads = 128;
  const int least = std::min(lanes * rows, fewest_threads);
  for (; lanes * rows >= least; layout.rank() == 3 ? --rows : lanes /= 2) {
    Staging staging = lay_out(layout, sizes, lanes, rows);
    if (staging.bytes <= room) return staging;
  }
  return std::nullopt;
}

std::optional<Staging> plan_staging(const StencilLayout& layout, const UpdateSizes& sizes) {
  const bool large = is_large_cell(sizes.largest_cell);
  if (layout.rank() < 3)
    return largest_tile(layout, sizes, large ? 128 : most_staged_threads(sizes.output_bytes));
  // Memory serves longer rows a little better, if they leave the tile enough of them.
  if (large) {
    std::optional<Staging> wide = largest_tile(layout, sizes, 2 * warp_lanes);
    if (wide && wide->rows >= 6 * sizes.radius) return wide;
  }
  return largest_tile(layout, sizes, warp_lanes);
}

class GpuStep final : public SingleStep {
 public:
  GpuStep(const StencilLayout& layout, const StepArrays& arrays)
      : layout_(layout), sizes_(layout), in_place_(!arrays.edges.empty()) {
    const Box<3> box = layout.computed();
    if (box.empty()) return;
    const int rank = layout.rank();
    launch_ = {.corner = box.low,
               .extents = step_extents(box.extents(), rank),
               .ends = layout.end_points()};
    if (in_place_ || is_large_cell(sizes_.largest_cell)) {
      staging_ = plan_staging(layout, sizes_);
    }
    for (std::size_t i = 0; i < arrays.inputs.size(); ++i) {
      inputs_.push_back(device_cells(arrays.inputs[i], box.low, rank));
      if (staging_) staging_->inputs[i].cells = inputs_.back();
    }
    for (std::size_t o = 0; o < arrays.outputs.size(); ++o) {
      StepOutput& output = outputs_.emplace_back();
      output.cells = device_cells(arrays.outputs[o], box.low, rank);
      if ((arrays.discarded >> o & 1) == 0)
        output.stored = step_extents(layout.outputs[o]->owned().extents(), rank);
      if (in_place_) output.to_edges = arrays.edges[o].at(box.low) - output.cells.origin;
      if (staging_) output.staging = staging_->outputs[o];
    }
  }

  void run(const Kernels& kernels, std::int64_t step) override {
    if (inputs_.empty()) return;
    const bool staged = is_staged(kernels);
    const void* const entry = staged ? kernels.gpu.staged_step : kernels.gpu.direct_step;
    const GpuKernel kernel(entry);
    if (entry != shaped_for_) staged ? shape_staged(kernel) : shape_direct();
    shaped_for_ = entry;
    launch_.step = step;
    const void* inputs =
        staged ? static_cast<const void*>(staging_->inputs.data()) : inputs_.data();
    kernel.launch(shape_, {kernels.functor, &launch_, inputs, outputs_.data()});

    for (std::size_t o = 0; in_place_ && o < outputs_.size(); ++o) {
      copy_edges_back(launch_, shape_, outputs_[o], layout_.outputs[o]->cell_bytes(),
                      sizes_.vector_cells, layout_.rank(), sizes_.radius);
    }
  }

  void set_cancelled(const bool* flag) override { launch_.cancelled = flag; }

  unsigned find_passed_along(const Kernels& kernels, std::int64_t) override {
    return passed_along_on_gpu(kernels.gpu, kernels.candidates.count);
  }

  std::string describe(const Kernels& kernels) override {
    if (!is_staged(kernels)) return "single steps, a GPU march in registers";
    return concat("single steps", in_place_ ? " in place" : "", ", GPU tiles of ", shape_.rows,
                  " by ", shape_.lanes * sizes_.vector_cells, " staged in shared memory, ",
                  launch_.planes_per_block, " planes each");
  }

 private:
  bool is_staged(const Kernels& kernels) const {
    return staging_ && kernels.gpu.staged_step != nullptr;
  }

  std::int64_t vectors() const { return divide_up(launch_.extents.columns, sizes_.vector_cells); }

  void tile_planes(int lanes, int rows) {
    shape_ = {.lanes = lanes, .rows = rows};
    launch_.column_blocks = divide_up(vectors(), lanes);
    launch_.row_blocks = layout_.rank() == 3 ? divide_up(launch_.extents.rows, rows) : 1;
  }

  void shape_staged(const GpuKernel& kernel) {
    tile_planes(staging_->lanes, staging_->rows);
    shape_.shared_bytes = staging_->bytes;
    const std::int64_t abreast = std::int64_t{launch_.column_blocks} * launch_.row_blocks;
    const std::int64_t wave =
        std::int64_t{kernel.blocks_at_once(shape_.lanes * shape_.rows, shape_.shared_bytes)} *
        gpu_sizes().multiprocessors;
    const int lane_bytes = sizes_.vector_cells * sizes_.largest_cell;
    const std::int64_t edge_bytes = round_up(sizes_.radius * sizes_.largest_cell, sector_bytes);
    launch_.edge_lanes = static_cast<int>(divide_up(edge_bytes, lane_bytes));
    // In place, the ends of each march are copied twice.
    const int longest = !in_place_ ? 32 : layout_.rank() == 3 ? 128 : 256;
    launch_.planes_per_block = march_length(launch_.extents.planes, longest, abreast, wave);
    shape_.blocks = abreast * divide_up(launch_.extents.planes, launch_.planes_per_block);
  }

  void shape_direct() {
    const int rank = layout_.rank();
    // A system keeps many loads under way by itself, and memory serves it best in plain order.
    const bool is_system = rank == 3 && sizes_.radius <= 1 && inputs_.size() > 3;
    const int threads = is_system ? 128 : direct_step_threads(rank, sizes_.radius);
    int lanes = rank < 3 ? threads : is_system ? 32 : 16;
    while (rank > 1 && lanes / 2 >= vectors()) lanes /= 2;
    tile_planes(lanes, threads / lanes);
    launch_.planes_ahead = is_system ? 0 : sizes_.radius > 2 ? 1 : usual_planes_ahead;

    // A long march reads fewer planes twice; a small box needs short ones to fill the GPU.
    const auto blocks = [&] {
      const std::int64_t planes =
          std::int64_t{launch_.planes_per_block} * (rank == 3 ? 1 : shape_.rows);
      return divide_up(launch_.extents.planes, planes) * launch_.column_blocks * launch_.row_blocks;
    };
    launch_.planes_per_block = is_system   ? 3
                               : rank == 3 ? std::clamp(8 * sizes_.radius, 8, 24)
                                           : 4 * std::max(sizes_.radius, 1);
    const std::int64_t enough = std::int64_t{4} * gpu_sizes().multiprocessors;
    while (launch_.planes_per_block > 1 && blocks() < enough) launch_.planes_per_block /= 2;
    shape_.blocks = blocks();
  }

  const StencilLayout& layout_;
  UpdateSizes sizes_;
  bool in_place_;
  std::optional<Staging> staging_;
  std::vector<DeviceCells> inputs_;
  std::vector<StepOutput> outputs_;
  StepLaunch launch_{};
  BlockShape shape_{};
  const void* shaped_for_ = nullptr;  ///< the kernel that `launch_` and `shape_` suit
};

}  // namespace

std::unique_ptr<SingleStep> make_gpu_step(const StencilLayout& layout, const StepArrays& arrays) {
  return std::make_unique<GpuStep>(layout, arrays);
}

bool gpu_steps_in_place(const StencilLayout& layout, const GpuKernels& kernels) {
  const UpdateSizes sizes(layout);
  return kernels.staged_step != nullptr && !is_large_cell(sizes.largest_cell) &&
         plan_staging(layout, sizes);
}

}  // namespace sundog::detail::inline stencil
