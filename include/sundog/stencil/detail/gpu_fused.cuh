#pragma once

#include <sundog/stencil/detail/gpu_fused_jobs.hpp>
#include <sundog/stencil/detail/gpu_staged_step.cuh>

// The kernel of a fused pass, which runs the programs of gpu_fused_jobs.hpp. It is compiled for the
// updates of a list. Their order, and which reads what, it learns only when it runs.
namespace sundog::detail::inline stencil {

/// Takes a description into registers by the widest loads.
template <class T>
__device__ __forceinline__ T in_registers(const T& described) {
  const auto* bytes = reinterpret_cast<const std::byte*>(&described);
  return CellVector<T, 1>::template fetch<Memory::shared>(bytes).cells[0];
}

__device__ __forceinline__ int thread_number() {
  return static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
}

/// The planes of an operation in this round, and which of the warps that share it is the caller's.
struct WarpShare {
  PlaneRange planes;
  int warp;
  int warps;
};

/// Calls `body(plane, row, byte, address)` for this thread's share of some words of a ring.
template <int Rank, int Unrolled = 1, class Body>
__device__ __forceinline__ void for_ring_words(const RingWords& box, const WarpShare& share,
                                               const Body& body) {
  const int lane = thread_number() % warp_lanes;
  const int first_line = (share.warp * warp_lanes + lane) >> box.lane_bits;
  const int line_step = share.warps * warp_lanes >> box.lane_bits;
  const auto [first, last] = share.planes;
#pragma unroll 1
  for (int word = lane & ((1 << box.lane_bits) - 1); word < box.words; word += warp_lanes) {
    const int byte = word * box.word_bytes;
    const auto in_plane = [&](int plane) {
      return shared_memory() + (box.ring.offset(plane, box.plane_bytes) + box.corner + byte);
    };
    if constexpr (Rank == 3) {
#pragma unroll 1
      for (int plane = first; plane < last; ++plane) {
        std::byte* const top = in_plane(plane);
#pragma unroll Unrolled
        for (int row = first_line; row < box.rows; row += line_step)
          body(plane, row, byte, top + row * box.row_bytes);
      }
    } else {
#pragma unroll Unrolled
      for (int plane = first + first_line; plane < last; plane += line_step)
        body(plane, 0, byte, in_plane(plane));
    }
  }
}

/// Both are aligned to the widest word of up to 4 bytes that divides the size.
__device__ __forceinline__ void copy_small(std::byte* to, const std::byte* from, int bytes) {
  const int word = bytes % 4 == 0 ? 4 : 1;
#pragma unroll 1
  for (int at = 0; at < bytes; at += word) {
    if (word == 1) {
      to[at] = from[at];
    } else {
      *reinterpret_cast<unsigned*>(to + at) = *reinterpret_cast<const unsigned*>(from + at);
    }
  }
}

template <int Rank>
__device__ __forceinline__ void move_words(TileTurn::Kind kind, const RingWords& box,
                                           const MemoryWords& memory, const WarpShare& share) {
  const auto with = [&](const auto& move, auto unrolled) {
    for_ring_words<Rank, unrolled>(
        box, share, [&](int plane, int row, int byte, std::byte* in_ring) {
          move(in_ring,
               static_cast<std::byte*>(__cvta_global_to_generic(memory.at(plane, row, byte))));
        });
  };
  const bool loads = kind == TileTurn::Kind::load;
  if (box.word_bytes == 16 && loads) {
    with([](std::byte* to, const std::byte* from) { __pipeline_memcpy_async(to, from, 16); },
         Int<1>{});
  } else if (box.word_bytes == 16) {
    with(
        [](const std::byte* from, std::byte* to) {
          *reinterpret_cast<uint4*>(to) = *reinterpret_cast<const uint4*>(from);
        },
        Int<2>{});
  } else {
    with(
        [&](std::byte* in_ring, std::byte* in_memory) {
          if (!loads) return copy_small(in_memory, in_ring, box.word_bytes);
          if (box.word_bytes != 4) return copy_small(in_ring, in_memory, box.word_bytes);
          __pipeline_memcpy_async(in_ring, in_memory, 4);
        },
        Int<1>{});
  }
}

/// Each word is a cell. Few tiles come here, so it keeps its registers to itself.
template <int Rank>
__device__ __noinline__ void fill_cells(const TileOperation& operation, const WarpShare share) {
  const RingWords box = in_registers(operation.words);
  if (operation.turn.kind == TileTurn::Kind::constant) {
    const MemoryWords memory = in_registers(operation.memory);
    return for_ring_words<Rank>(box, share, [&](int plane, int row, int byte, std::byte* cell) {
      const std::uintptr_t from = memory.is_one_cell ? memory.corner : memory.at(plane, row, byte);
      copy_small(cell, static_cast<const std::byte*>(__cvta_global_to_generic(from)),
                 box.word_bytes);
    });
  }
  const ImageCells image = in_registers(operation.image);
  for_ring_words<Rank>(box, share, [&](int plane, int row, int byte, std::byte* cell) {
    const int from = image.plane == ImageCells::same_plane ? plane : image.plane;
    copy_small(cell,
               shared_memory() + image.ring.offset(from, box.plane_bytes) + image.corner +
                   row * box.row_bytes + byte,
               box.word_bytes);
    if (image.reflection == nullptr) return;
    asm volatile("" ::: "memory");  // the words just stored are read back as numbers
    reflect_cell(*image.type, cell, image.reflection, image.reflection + box.word_bytes);
  });
}

/// Where a thread's cells lie in a ring, in the planes up to `Reach` from that of its line.
template <class T, int Rank, int Reach>
class RingCursor {
 public:
  static constexpr int planes = 2 * Reach + 1;

  __device__ __forceinline__ void start(const FusedLaunch& launch, int operand, int plane,
                                        int column) {
    const RingPlace ring = in_registers(launch.operands[operand]);
    const int plane_bytes = launch.plane_cells * size;
    SUNDOG_UNROLL
    for (int p = 0; p < planes; ++p)
      cells_[p] = shared_memory() + (ring.offset(plane + p - Reach, plane_bytes) + column * size);
    ring_bytes_ = ring.slots * plane_bytes;
    end_ = shared_memory() + (ring.start * RingPlace::unit_bytes + ring_bytes_);
  }

  __device__ __forceinline__ void start(const int* offsets, std::byte* in_first_plane) {
    SUNDOG_UNROLL
    for (int p = 0; p < planes; ++p) cells_[p] = in_first_plane + offsets[p];
  }

  __device__ __forceinline__ std::byte* operator()(int by) const { return cells_[Reach + by]; }

  __device__ __forceinline__ void next_line(const FusedLaunch& launch) {
    SUNDOG_UNROLL
    for (int p = 0; p < planes; ++p)
      cells_[p] =
          Rank == 3 || p == planes - 1 ? cells_[p] + launch.row_cells * size : cells_[p + 1];
    if (Rank == 2 && cells_[planes - 1] >= end_) cells_[planes - 1] -= ring_bytes_;
  }

 private:
  static constexpr int size = sizeof(T);

  std::byte* cells_[planes];
  const std::byte* end_;
  int ring_bytes_;
};

/// One turn of an update. A thread takes a vector of columns through some of the box's *lines*: its
/// rows in 3D, and else its planes.
template <class U>
class RingUpdate {
  using Cells = StepCells<U, Memory::shared>;
  using Functor = typename U::Functor;
  static constexpr int V = Cells::V;
  template <class W>
  using Source = RingCursor<typename W::value_type, U::rank, W::planes / 2>;
  template <class T>
  using Target = RingCursor<T, U::rank, 0>;
  using Sources = typename U::template PerInput<Source>;
  using Targets = typename U::template PerOutput<Target>;

 public:
  __device__ __forceinline__ RingUpdate(const FusedLaunch& launch, const FusedTile& tile,
                                        const TileUpdate& update, const int* table)
      : launch_(launch), tile_(tile), update_(update), table_(table) {}

  __device__ __forceinline__ void run(PlaneRange planes) const {
    const int lines = U::rank == 3 ? update_.rows : planes.last - planes.first;
    const int each = (lines + static_cast<int>(blockDim.y) - 1) >> (__ffs(blockDim.y) - 1);
    const int first = static_cast<int>(threadIdx.y) * each;
    if (first >= lines) return;
    const int plane = planes.first + (U::rank == 3 ? 0 : first);
    const int row = U::rank == 3 ? update_.first_row + first : 0;
    const std::byte* const kept = launch_.functors + update_.functor;
#pragma unroll 1
    for (int column = (update_.first_column & -V) + static_cast<int>(threadIdx.x) * V;
         column < update_.last_column; column += static_cast<int>(blockDim.x) * V) {
      // A small functor is read once, and not for each cell.
      if constexpr (sizeof(Functor) <= 64 && std::is_trivially_copyable_v<Functor>) {
        march(Functor(*reinterpret_cast<const Functor*>(kept)), plane, row, column,
              min(each, lines - first));
      } else {
        march(*reinterpret_cast<const Functor*>(kept), plane, row, column,
              min(each, lines - first));
      }
    }
  }

 private:
  __device__ __forceinline__ CellSite<U::rank> site_at(int plane, int row, int column) const {
    auto site = site_in<U::rank>(tile_.origin, plane, row, column, launch_.step + update_.step);
    SUNDOG_UNROLL
    for (int axis = 0; axis < U::rank; ++axis) {
      const std::int64_t period = launch_.period[3 - U::rank + axis];
      if (period > 0) site.index[axis] = wrapped(site.index[axis], period);
    }
    return site;
  }

  __device__ __forceinline__ void start(Sources& from, Targets& to, int plane, int row,
                                        int column) const {
    constexpr int loads = (U::planes_read + U::outputs - 1) / TableEntry::per_load + 1;
    CellVector<int, loads * TableEntry::per_load> offsets;
    if constexpr (U::rank == 3) {
      offsets = offsets.template fetch<Memory::shared>(
          reinterpret_cast<const std::byte*>(table_ + update_.operands * TableEntry::per_load));
    }
    int next = 0;
    const auto start_one = [&](auto& cursor, [[maybe_unused]] int cell_bytes) {
      if constexpr (U::rank == 3) {
        cursor.start(offsets.cells + next,
                     shared_memory() + (row * launch_.row_cells + column) * cell_bytes);
        next += cursor.planes;
      } else {
        cursor.start(launch_, update_.operands + next++, plane, column);
      }
    };
    static_for<U::inputs>(
        [&](auto i) { start_one(std::get<i>(from), sizeof(typename U::template Input<i>)); });
    static_for<U::outputs>(
        [&](auto o) { start_one(std::get<o>(to), sizeof(typename U::template Output<o>)); });
  }

  __device__ __forceinline__ void march(const Functor& f, int plane, int row, int column,
                                        int lines) const {
    Sources from;
    Targets to;
    start(from, to, plane, row, column);
    // No function sees the cells beside the box, which may hold anything.
    bool is_inside[V];
    SUNDOG_UNROLL
    for (int v = 0; v < V; ++v)
      is_inside[v] =
          V == 1 || (column + v >= update_.first_column && column + v < update_.last_column);
    const bool is_whole =
        (is_inside[0] || !update_.keeps_before) && (is_inside[V - 1] || !update_.keeps_after);

#pragma unroll 1
    for (int line = 0; line < lines; ++line) {
      Cells cells;
      static_for<U::inputs>([&](auto i) {
        constexpr int reach = U::template WindowAt<i>::planes / 2;
        const int row_bytes = launch_.row_cells * int{sizeof(typename U::template Input<i>)};
        auto& own = std::get<i>(from);
        SUNDOG_UNROLL
        for (int by = -reach; by < reach; ++by) std::get<i>(cells.in).warm_up(own(by), row_bytes);
        std::get<i>(cells.in).take(own, row_bytes);
        own.next_line(launch_);
      });
      SUNDOG_UNROLL
      for (int v = 0; v < V; ++v) {
        const auto site = U::rank == 3 ? site_at(plane, row + line, column + v)
                                       : site_at(plane + line, 0, column + v);
        if (is_inside[v]) cells.compute_cell(f, v, site, launch_.ends[update_.stage]);
      }
      if (is_whole) {
        static_for<U::outputs>([&](auto o) { std::get<o>(cells.out).store(std::get<o>(to)(0)); });
      } else {
        static_for<U::outputs>([&](auto o) {
          auto* const first = reinterpret_cast<typename U::template Output<o>*>(std::get<o>(to)(0));
          SUNDOG_UNROLL
          for (int v = 0; v < V; ++v) {
            if (is_inside[v]) first[v] = std::get<o>(cells.out).cells[v];
          }
        });
      }
      static_for<U::outputs>([&](auto o) { std::get<o>(to).next_line(launch_); });
    }
  }

  const FusedLaunch& launch_;
  const FusedTile& tile_;
  const TileUpdate& update_;
  const int* table_;
};

/// Runs this warp's share of a batch.
template <int Rank>
__device__ __forceinline__ void run_batch(const FusedLaunch& launch, const TileOperation* batch,
                                          const TileTurn& head, int front) {
  using Kind = TileTurn::Kind;
  const int warps = 1 << head.warp_bits;
#pragma unroll 1
  for (int piece = thread_number() / warp_lanes; piece < head.batch * warps;
       piece += static_cast<int>(blockDim.x * blockDim.y) / warp_lanes) {
    const TileOperation& operation = batch[piece >> head.warp_bits];
    const TileTurn turn = in_registers(operation.turn);
    const WarpShare share{turn.planes(front, launch.band), piece & (warps - 1), warps};
    if (share.planes.empty()) continue;
    if (turn.kind == Kind::constant || turn.kind == Kind::image) {
      fill_cells<Rank>(operation, share);
      continue;
    }
    MemoryWords memory = in_registers(operation.memory);
    if (turn.kind == Kind::probe)
      memory.corner += reinterpret_cast<std::uintptr_t>(launch.probe_rows);
    move_words<Rank>(turn.kind, in_registers(operation.words), memory, share);
  }
}

__device__ __forceinline__ int* table_of(const FusedLaunch& launch, int round) {
  return reinterpret_cast<int*>(shared_memory()) + round % 2 * launch.table_entries;
}

/// The tile's program, in shared memory if it fits.
__device__ __forceinline__ const TileOperation* program_of(const FusedLaunch& launch,
                                                           const FusedTile& tile) {
  const TileOperation* program = launch.operations + tile.first_operation;
  if (tile.operations > launch.cached_operations) return program;
  auto* cached = reinterpret_cast<uint4*>(table_of(launch, 0) + 2 * launch.table_entries);
  for (unsigned word = thread_number();
       word < tile.operations * sizeof(TileOperation) / sizeof(uint4);
       word += blockDim.x * blockDim.y) {
    cached[word] = reinterpret_cast<const uint4*>(program)[word];
  }
  __syncthreads();
  return reinterpret_cast<const TileOperation*>(cached);
}

/// A list whose ranks differ is an error when it runs.
template <class First, class... Rest>
inline constexpr bool are_alike_for_fusing =
    ((Rest::rank == First::rank) && ...) &&
    largest_of(alignof(typename First::Functor), alignof(typename Rest::Functor)...) <= 16;

template <class First, class... Rest>
__global__ void __launch_bounds__(fused_threads, 1)
    fused_kernel(const __grid_constant__ FusedLaunch launch) {
  using Updates = Types<First, Rest...>;
  if (launch.cancelled != nullptr && *launch.cancelled) return;
  const FusedTile tile = launch.tiles[blockIdx.x];
  const TileOperation* const program = program_of(launch, tile);

  const bool has_entry = First::rank == 3 && thread_number() < launch.table_entries;
  const TableEntry entry = has_entry ? launch.table[thread_number()] : TableEntry{};

#pragma unroll 1
  for (int front = tile.first_front; front < tile.end_front; front += launch.band) {
    // A round starts with a wait, so no thread is still at the round before the last.
    int* const table = table_of(launch, front - tile.first_front);
    if (has_entry) table[thread_number()] = entry.ring.offset(front - entry.lag, entry.plane_bytes);
#pragma unroll 1
    for (int next = 0; next < tile.operations;) {
      const TileOperation& operation = program[next];
      const TileTurn turn = in_registers(operation.turn);
      const TileUpdate update = in_registers(operation.update);
      next += turn.batch;
      if (turn.wait == TileTurn::Wait::loads) {
        __pipeline_commit();
        __pipeline_wait_prior(0);
      }
      if (turn.wait != TileTurn::Wait::none) __syncthreads();
      if (turn.kind != TileTurn::Kind::update) {
        run_batch<First::rank>(launch, &operation, turn, front);
        continue;
      }
      const PlaneRange planes = turn.own_planes(front, launch.band);
      static_for<Updates::size>([&](auto n) {
        if (update.number != n || planes.empty()) return;
        RingUpdate<typename Updates::template At<n>>(launch, tile, update, table).run(planes);
      });
    }
  }
}

}  // namespace sundog::detail::inline stencil
