// Ends a step in place on a GPU: the cells that each block set aside go to their field.

#include <sundog/exec/spaces.hpp>

#include "stencil/gpu/launch.hpp"

namespace sundog::detail::inline stencil {
namespace {

constexpr int edge_threads = 256;

/// A block's tile in planes, rows and vectors of cells, and the widths of its edges.
struct EdgeShape {
  int3 tile;
  int3 widths;
  int cell_bytes;
  int vector_cells;
};

template <class Word>
__device__ void copy_words(std::byte* to, std::int64_t to_source, int bytes) {
  for (int at = 0; at < bytes; at += sizeof(Word)) {
    *reinterpret_cast<Word*>(to + at) = *reinterpret_cast<const Word*>(to + to_source + at);
  }
}

/// Block b serves the tile of the step's block b. Where two edges meet, a cell is copied twice.
__global__ void __launch_bounds__(edge_threads)
    copy_edges(const StepLaunch launch, const StepOutput output, const EdgeShape shape) {
  const unsigned slice = blockIdx.x / launch.column_blocks;
  const std::int64_t first_vector = std::int64_t{blockIdx.x % launch.column_blocks} * shape.tile.z;
  const int first_row = static_cast<int>(slice % launch.row_blocks) * shape.tile.y;
  const int first_plane = static_cast<int>(slice / launch.row_blocks) * shape.tile.x;
  const int tile[] = {shape.tile.x, shape.tile.y, shape.tile.z};
  const int widths[] = {shape.widths.x, shape.widths.y, shape.widths.z};
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    int counts[] = {tile[0], tile[1], tile[2]};
    counts[axis] = min(2 * widths[axis], tile[axis]);
    for (int item = static_cast<int>(threadIdx.x); item < counts[0] * counts[1] * counts[2];
         item += edge_threads) {
      int at[] = {item / counts[2] / counts[1], item / counts[2] % counts[1], item % counts[2]};
      if (at[axis] >= widths[axis]) at[axis] += tile[axis] - counts[axis];
      const int plane = first_plane + at[0];
      const int row = first_row + at[1];
      const std::int64_t column = (first_vector + at[2]) * shape.vector_cells;
      if (plane >= output.stored.planes || row >= output.stored.rows) continue;
      const auto cells =
          static_cast<int>(min(output.stored.columns - column, std::int64_t{shape.vector_cells}));
      const int bytes = cells * shape.cell_bytes;
      std::byte* to = output.cells.at<std::byte>(plane, row, column * shape.cell_bytes);
      const auto alignment = reinterpret_cast<std::uintptr_t>(to) | static_cast<unsigned>(bytes);
      if (alignment % sizeof(uint4) == 0) {
        copy_words<uint4>(to, output.to_edges, bytes);
      } else if (alignment % sizeof(unsigned) == 0) {
        copy_words<unsigned>(to, output.to_edges, bytes);
      } else {
        copy_words<std::byte>(to, output.to_edges, bytes);
      }
    }
  }
}

}  // namespace

void copy_edges_back(const StepLaunch& launch, const BlockShape& shape, const StepOutput& output,
                     int cell_bytes, int vector_cells, int rank, int radius) {
  const EdgeShape edges{{launch.planes_per_block, shape.rows, shape.lanes},
                        {rank > 1 ? radius : 0, rank > 2 ? radius : 0, launch.edge_lanes},
                        cell_bytes,
                        vector_cells};
  copy_edges<<<shape.blocks, edge_threads, 0, Cuda{}.stream()>>>(launch, output, edges);
  check_cuda(cudaGetLastError(), "iterate: ending a step in place");
}

}  // namespace sundog::detail::inline stencil
