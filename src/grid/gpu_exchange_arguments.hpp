#pragma once

#include <cstdint>

#include <sundog/grid/detail/cell_ops.hpp>
#include <sundog/pe/detail/gpu_wait.hpp>

#include "grid/traffic.hpp"

// What the kernel of a GPU's exchange takes.
namespace sundog::detail::inline grid {

inline constexpr int groups_per_launch = 28;

/// A Copy cut into items, one for each thread: cells, or the words of unbroken rows.
struct ItemCopy {
  Copy copy;
  int item_bytes;
  int word_bytes;         ///< the widest access that is aligned in every item
  std::int64_t end_item;  ///< counted from the start of its group
};

/// The copies that share a message, or the local ones, and the blocks that make them.
struct CopyGroup {
  Turn turn;
  int first_copy = 0;
  int last_copy = 0;
  int blocks = 0;
  std::int64_t items = 0;
  std::int64_t items_per_block = 0;  ///< they follow each other
};

struct ExchangeLaunch {
  const ItemCopy* copies = nullptr;
  CellOp op = CellOp::assign;
  int size = 0;
  CopyGroup groups[groups_per_launch];
};

}  // namespace sundog::detail::inline grid
