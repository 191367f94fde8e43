#pragma once

#include <optional>
#include <vector>

#include "stencil/list/stage_list.hpp"

namespace sundog::detail::inline stencil {

/// Where the values of a list's variables lie during a call. Each variable has a present array and
/// a spare one, which trade places when a single stage writes what it reads around. Arrays are
/// known by numbers, which are the same on all PEs, and get their memory when first asked for.
class ListArrays {
 public:
  struct Place {
    int present;
    int spare;
  };
  using Places = std::vector<Place>;

  /// Arrays needn't hold ghosts if only passes read any.
  ListArrays(const StageList& list, bool hold_ghosts);

  /// The array that a variable starts in. Its spare one is the next.
  static int home(int variable) { return 2 * variable; }
  int present(int variable) const { return places_[variable].present; }
  int spare(int variable) const { return places_[variable].spare; }
  const Cells& cells(int array);

  /// Takes in the fields.
  void begin();
  /// Counts the calls of `begin`: the user may have changed the fields in between.
  std::int64_t beginnings() const { return beginnings_; }
  /// Makes the spare array, which has just been written, the present one.
  void flip(int variable);
  void swap(int a, int b);
  const Places& places() const { return places_; }
  /// Takes back flips and swaps whose stages have written nothing.
  void return_to(const Places& places) { places_ = places; }
  /// Leaves each written field's values in its own storage.
  void finish();

 private:
  struct Array {
    std::optional<Storage> storage;
    bool has_user_ghosts = false;
  };

  /// The fields that are not in their first arrays.
  std::vector<int> away() const;
  void move(int variable, int array);

  const StageList& list_;
  std::vector<PerSide<int, 3>> halos_;  ///< that each variable's arrays have room for
  bool hold_ghosts_;
  bool has_end_points_ = false;
  std::vector<Array> arrays_;
  Places places_;
  std::int64_t beginnings_ = 0;
};

}  // namespace sundog::detail::inline stencil
