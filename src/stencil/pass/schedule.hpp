#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "stencil/pass/program.hpp"

namespace sundog::detail::inline stencil {

/// How a tile goes through the stages of several steps in one march.
///
/// Each stage of each step is a *task*, which reads *values* and writes new ones, as in static
/// single assignment. In a round of the march, the values that come from memory load a few planes
/// at the front, and then each task computes as many, so far behind the front that its inputs are
/// ready: that distance is its *lag*. A value's planes live in a ring, which a later value takes
/// over plane by plane once no task reads them any more. Tiles overlap by each value's margins.
class PassSchedule {
 public:
  static constexpr int none = -1;

  struct Value {
    int variable;
    CellForm form;
    std::int64_t lag = 0;
    int ring = none;
  };

  struct Read {
    int value;
    Margins cells;   ///< that the update reads
    Margins needs;   ///< the same, and those that its ghosts are images of
    bool has_walls;  ///< the ghosts beyond walls are right as they were loaded
    bool corners;
  };

  struct Task {
    int stage;
    int step;
    Box<3> domain;
    StaggeredEnds ends;
    std::vector<Read> reads;
    std::vector<int> writes;
    std::vector<int> replaces;  ///< for each write, what its variable held in that form, or none
    std::int64_t lag = 0;
    bool in_place = false;  ///< it writes into a ring or an array that it reads
  };

  struct Ring {
    int cell_bytes;
    CellForm form;
    bool is_in_memory;  ///< so it only stands for the planes of an array that the cache holds
    std::int64_t first_lag;
    std::int64_t last_lag;

    /// Its planes, if each round advances by `planes`.
    std::int64_t slots(std::int64_t planes) const { return planes + last_lag - first_lag; }
  };

  /// What a pass of some depth needs beyond its tile; nothing, of what no result depends on.
  struct Extent {
    std::vector<std::optional<Margins>> tasks;  ///< up to the last of that depth
    std::vector<std::optional<Margins>> values;
    std::vector<int> stored_as;    ///< for each value a variable, or none
    std::int64_t first_front = 0;  ///< from the tile's first plane
    std::int64_t end_front = 0;    ///< from its end
  };

  /// For passes of up to `depth` steps. The program has at least one update.
  PassSchedule(PassProgram program, int depth);

  /// False if two stages want one value in different forms, or if a wall's images lie beyond the
  /// opposite wall.
  bool is_feasible() const { return is_feasible_; }

  const PassProgram& program() const { return program_; }
  const GridCore& grid() const { return program_.variables.front().field->grid(); }
  MemoryKind kind() const { return program_.variables.front().field->kind(); }
  int rank() const { return grid().rank(); }
  int depth() const { return static_cast<int>(extents_.size()); }
  /// 0 along an axis with walls.
  Index<3> period() const;
  /// The points that a PE owns of any output.
  Box<3> block_of(int pe) const;
  Box<3> block() const { return block_of(grid().team().rank()); }

  const std::vector<Value>& values() const { return values_; }
  /// The values that come from memory.
  const std::vector<int>& loads() const { return loads_; }
  const std::vector<Task>& tasks() const { return tasks_; }
  const std::vector<Ring>& rings() const { return rings_; }
  const Extent& extent(int depth) const { return extents_[depth - 1]; }
  /// What a variable holds after a step, counted from 0; none unless the pass stores it.
  int value_after(int step, int variable) const { return results_[step][variable]; }

  /// As far as any kernel may touch a ring.
  const Margins& margins() const { return margins_; }
  /// As far as any value is loaded.
  const Margins& loaded_margins() const { return loaded_margins_; }
  /// Whether a variable is stored in an array that the pass loads. A tile has then loaded each of
  /// its planes before it stores it.
  bool stores_in_place(int variable) const;
  /// Whether, besides, a tile loads cells of it that another stores.
  bool stores_where_neighbours_load(int variable) const;
  /// The ghosts that a variable is loaded with, or that stages read of it.
  const std::optional<Margins>& ghosts_of(int variable) const { return ghosts_[variable]; }
  /// The bytes that a pass loads for each cell, and that it stores.
  std::int64_t loaded_bytes() const;
  std::int64_t stored_bytes() const;

 private:
  class Bindings;

  void unroll(int depth);
  void add_task(int number, int step, Bindings& bindings);
  Read read_of(const PassStage& stage, int input, int value);
  void place_tasks();
  std::int64_t lag_of_overwrite(int variable) const;
  Extent extent_for(int depth) const;
  void find_ghosts();
  int cell_bytes(int value) const;

  PassProgram program_;
  std::vector<Value> values_;
  std::vector<int> loads_;
  std::vector<Task> tasks_;
  std::vector<Ring> rings_;
  std::vector<std::vector<int>> results_;
  std::vector<Extent> extents_;
  std::vector<std::optional<Margins>> ghosts_;
  Margins margins_;
  Margins loaded_margins_;
  bool is_feasible_ = true;
};

}  // namespace sundog::detail::inline stencil
