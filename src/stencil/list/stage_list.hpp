#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <sundog/stencil/detail/stage.hpp>

#include "stencil/pass/program.hpp"

namespace sundog::detail::inline stencil {

inline bool has(const std::vector<int>& variables, int variable) {
  return std::ranges::count(variables, variable) > 0;
}

/// A field or a Temporary of a list.
struct Variable {
  const FieldCore* field;
  bool is_written = false;  ///< by an update or a swap
  bool is_swapped = false;
  bool has_wall_functions = false;
  bool has_user_ghosts = false;  ///< a stage reads ghosts that the user has filled

  bool is_temporary() const { return field->spec().temporary; }
};

/// A stage other than a `wall`, with its fields numbered.
struct ListItem {
  enum class Kind { update, reduction, once, swap };

  Kind kind;
  PassStage stage;  ///< `kernels` is its place in the user's list; a reduction has no outputs
  /// Why it can't share a pass with other stages; empty if it can.
  std::string obstacle;
};

/// The structure of a list of stages, which outlives the user's functions.
class StageList {
 public:
  /// Not collective. Throws an Error that names the stage if the list has a mistake.
  explicit StageList(StageSpan stages);

  /// Whether these stages differ from this list's in their functions at most.
  bool matches(StageSpan stages) const;

  const std::vector<Variable>& variables() const { return variables_; }
  const std::vector<ListItem>& items() const { return items_; }
  const GridCore& grid() const { return variables_.front().field->grid(); }
  MemoryKind kind() const { return variables_.front().field->kind(); }

  /// Items `first` up to `last`, which have no obstacle, as one pass.
  PassProgram program(int first, int last) const;

 private:
  /// What tells one stage from another.
  struct Key {
    std::string signature;
    std::vector<const FieldCore*> fields;
    FusedUpdate fused;
    std::unique_ptr<StencilLayout> layout;
  };

  int variable_of(const FieldCore& field, const std::string& name);
  void add_stencil(const Stage& stage, int place, const std::vector<WallFunctions>& walls);
  void add_swap(const SwapStage& swap, int place, const std::string& name);
  void check_overlaps(StageSpan stages) const;
  void check_user_ghosts(StageSpan stages) const;
  void check_temporaries(StageSpan stages) const;

  std::vector<Key> keys_;
  std::vector<Variable> variables_;
  std::vector<ListItem> items_;
};

}  // namespace sundog::detail::inline stencil
