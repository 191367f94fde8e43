#include "grid/host_copies.hpp"

#include <algorithm>
#include <functional>

#include <sundog/view/detail/host_threads.hpp>

#include "grid/boxes.hpp"

namespace sundog::detail::inline grid {

HostCopy::HostCopy(const Copy& copy)
    : elements_(copy.in_memory_order()), element_bytes_(copy.cell.bytes) {
  if (elements_.has_plain_rows()) {
    element_bytes_ *= elements_.extents[2];
    elements_.extents[2] = 1;
    elements_ = elements_.in_memory_order();
  }
  loop_ = copy_loop(elements_, element_bytes_);
  pair_loop_ = is_column() ? column_pair_loop(elements_, element_bytes_) : nullptr;
}

bool HostCopy::is_column() const {
  return element_bytes_ < cache_line_bytes && elements_.extents.product() > 16;
}

void HostCopy::prefetch(const std::byte* message) const {
  if (elements_.to != nullptr && elements_.from != nullptr) return;
  const std::int64_t elements = is_column() ? elements_.extents.product() : 1;
  prefetch_start(message + elements_.message_offset, elements * element_bytes_);
}

CopyEnds HostCopy::ends_in(std::byte* message) const {
  return {elements_.to != nullptr ? elements_.to : message + elements_.message_offset,
          elements_.from != nullptr ? elements_.from : message + elements_.message_offset,
          elements_.reflections};
}

void HostCopy::run(std::byte* message) const {
  const CopyEnds ends = ends_in(message);
  loop_(elements_, element_bytes_, &ends);
}

bool HostCopy::pairs_with(const HostCopy& other) const {
  const Copy& theirs = other.elements_;
  return pair_loop_ != nullptr && pair_loop_ == other.pair_loop_ &&
         element_bytes_ == other.element_bytes_ && elements_.extents == theirs.extents &&
         elements_.to_strides == theirs.to_strides && elements_.from_strides == theirs.from_strides;
}

void HostCopy::run_with(std::byte* message, const HostCopy& other, std::byte* other_message) const {
  const CopyEnds ends[] = {ends_in(message), other.ends_in(other_message)};
  pair_loop_(elements_, element_bytes_, ends);
}

std::vector<Copy> HostCopyList::pieces_of(const Copy& copy) {
  // A column's part of the message is prefetched one piece ahead, so a piece is short.
  constexpr std::int64_t column_bytes = 1024;
  constexpr std::int64_t block_bytes = 64 << 10;
  const std::int64_t cells =
      (HostCopy(copy).is_column() ? column_bytes : block_bytes) / copy.cell.bytes;
  const Box<3> whole({}, copy.extents);
  std::vector<Copy> pieces;
  for (const Box<3>& box : tiles(whole, leading_piece(whole, cells))) {
    const std::int64_t to = Cells{nullptr, whole, copy.to_strides}.offset(box.low);
    const std::int64_t from = Cells{nullptr, whole, copy.from_strides}.offset(box.low);
    Copy& piece = pieces.emplace_back(copy);
    piece.extents = box.extents();
    piece.message_offset += copy.to == nullptr ? to : from;
    if (copy.to != nullptr) piece.to += to;
    if (copy.from != nullptr) piece.from += from;
  }
  return pieces;
}

void HostCopyList::add(const Copy& copy, std::size_t message) {
  for (const Copy& piece : pieces_of(copy)) {
    pieces_.push_back({HostCopy(piece), message});
    lines_ += pieces_.back().copy.lines();
  }
}

void HostCopyList::sort() {
  std::ranges::sort(pieces_, std::less<>(),
                    [](const Piece& piece) { return piece.copy.array_side(); });
  // A few pieces of other faces may lie between the ends of the same rows.
  constexpr std::ptrdiff_t nearby = 4;
  for (auto piece = pieces_.begin(); piece != pieces_.end(); ++piece) {
    const auto end = piece + std::min(nearby, pieces_.end() - piece);
    const auto other = std::find_if(
        piece + 1, end, [&](const Piece& later) { return piece->copy.pairs_with(later.copy); });
    if (other == end) continue;
    piece->pairs_with_next = true;
    ++piece;
    std::rotate(piece, other, other + 1);
  }
}

void HostCopyList::run_pieces(std::span<const Piece> pieces, std::span<std::byte* const> messages) {
  std::size_t prefetched = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Piece& piece = pieces[i];
    const bool pair = piece.pairs_with_next && i + 1 < pieces.size();
    for (; prefetched < std::min(i + (pair ? 4 : 2), pieces.size()); ++prefetched) {
      pieces[prefetched].copy.prefetch(messages[pieces[prefetched].message]);
    }
    if (pair) {
      const Piece& other = pieces[++i];
      piece.copy.run_with(messages[piece.message], other.copy, messages[other.message]);
    } else {
      piece.copy.run(messages[piece.message]);
    }
  }
}

void HostCopyList::run(std::span<std::byte* const> messages) const {
  const auto run_share = [&](int part, int parts) {
    const std::int64_t first = share_start(std::ssize(pieces_), part, parts);
    const std::int64_t end = share_start(std::ssize(pieces_), part + 1, parts);
    run_pieces(std::span(pieces_).subspan(first, end - first), messages);
  };
  constexpr std::int64_t lines_worth_waking_threads = 8192;
  lines_ > lines_worth_waking_threads ? fork(current_threads(), run_share) : run_share(0, 1);
}

}  // namespace sundog::detail::inline grid
