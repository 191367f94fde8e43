// An exchange on a GPU. One kernel packs and signals all messages, and one awaits and unpacks them;
// where kernels may wait for a peer, a single launch does both.

#include <algorithm>
#include <bit>
#include <cstdint>

#include <sundog/exec/detail/early_launch.cuh>
#include <sundog/exec/spaces.hpp>
#include <sundog/pe/detail/peers.hpp>

#include "grid/exchange.hpp"
#include "grid/gpu_exchange_arguments.hpp"
#include "view/gpu.hpp"

namespace sundog::detail::inline grid {
namespace {

constexpr int block_threads = 512;

__device__ bool operator==(const uint4& a, const uint4& b) {
  return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

/// Writing a part of a sector makes memory read it and write it back, so looking first is cheaper
/// for a wall's constant values.
__device__ bool is_likely_there(const Copy& copy) { return copy.from_table && copy.to != nullptr; }

template <class Word>
__device__ void copy_words(std::byte* to, const std::byte* from, int bytes, bool likely_there) {
  for (int at = 0; at < bytes; at += sizeof(Word)) {
    const Word word = *reinterpret_cast<const Word*>(from + at);
    Word& target = *reinterpret_cast<Word*>(to + at);
    if (!(likely_there && target == word)) target = word;
  }
}

template <class Count>
__device__ Index<3> position_of(Count item, const Index<3>& extents) {
  const auto rows = static_cast<Count>(extents[1]);
  const auto columns = static_cast<Count>(extents[2]);
  return {item / columns / rows, item / columns % rows, item % columns};
}

struct ItemEnds {
  std::byte* to;
  const std::byte* from;
};

__device__ ItemEnds ends_of(const ItemCopy& items, std::int64_t item, std::byte* message) {
  const Copy& copy = items.copy;
  std::byte* to = copy.to != nullptr ? copy.to : message + copy.message_offset;
  const std::byte* from = copy.from != nullptr ? copy.from : message + copy.message_offset;
  // Blocks that wait are few, so their arithmetic counts. A face in 2D is one line, and skips this.
  if (item >= copy.extents[2]) {
    const Index<3> position = items.end_item <= UINT32_MAX
                                  ? position_of(static_cast<std::uint32_t>(item), copy.extents)
                                  : position_of(item, copy.extents);
    to += position[0] * copy.to_strides[0] + position[1] * copy.to_strides[1];
    from += position[0] * copy.from_strides[0] + position[1] * copy.from_strides[1];
    item = position[2];
  }
  return {to + item * copy.to_strides[2], from + item * copy.from_strides[2]};
}

constexpr int most_at_once = 4;

/// Moves `item`, and the thread's next ones before `end`, up to `most_at_once`. Each is one word,
/// and all their loads are under way together. Returns how many there were.
template <class Word>
__device__ int move_several(const ItemCopy& items, std::int64_t item, std::int64_t end,
                            std::byte* message) {
  Word words[most_at_once];
  Word* targets[most_at_once];
  int count = 0;
#pragma unroll
  for (int n = 0; n < most_at_once; ++n) {
    if (item + n * block_threads >= end) break;
    const auto [to, from] = ends_of(items, item + n * block_threads, message);
    words[n] = *reinterpret_cast<const Word*>(from);
    targets[n] = reinterpret_cast<Word*>(to);
    ++count;
  }
  bool is_there[most_at_once] = {};
#pragma unroll
  for (int n = 0; n < most_at_once; ++n) {
    if (n < count && is_likely_there(items.copy)) is_there[n] = *targets[n] == words[n];
  }
#pragma unroll
  for (int n = 0; n < most_at_once; ++n) {
    if (n < count && !is_there[n]) *targets[n] = words[n];
  }
  return count;
}

__device__ void move_item(const ItemCopy& items, std::int64_t item, std::byte* message, CellOp op) {
  const Copy& copy = items.copy;
  const auto [to, from] = ends_of(items, item, message);
  if (op != CellOp::assign) return copy.fold(op, to, from);
  if (copy.reflection_count > 0) return copy.reflect(to, from);
  const bool likely_there = is_likely_there(copy);
  if (items.item_bytes == 4 && items.word_bytes == 4) {
    return copy_words<std::uint32_t>(to, from, 4, likely_there);
  }
  switch (items.word_bytes) {
      // clang-format off
    case 16: copy_words<uint4>(to, from, items.item_bytes, likely_there); break;
    case 8: copy_words<std::uint64_t>(to, from, items.item_bytes, likely_there); break;
    case 4: copy_words<std::uint32_t>(to, from, items.item_bytes, likely_there); break;
    default: copy_words<std::uint8_t>(to, from, items.item_bytes, likely_there);
      // clang-format on
  }
}

/// Moves at least `item`, and returns how many of the thread's items before `end` it has moved.
__device__ int move_items(const ItemCopy& items, std::int64_t item, std::int64_t end,
                          std::byte* message, CellOp op) {
  if (item + block_threads < end && items.item_bytes == items.word_bytes && op == CellOp::assign &&
      items.copy.reflection_count == 0) {
    if (items.word_bytes == 4) return move_several<std::uint32_t>(items, item, end, message);
    if (items.word_bytes == 8) return move_several<std::uint64_t>(items, item, end, message);
  }
  move_item(items, item, message, op);
  return 1;
}

/// By bisection, since edges and corners make dozens of copies, and each look waits for a load.
__device__ int copy_with(std::int64_t item, const ItemCopy* copies, int first, int last) {
  while (first < last) {
    const int middle = (first + last) / 2;
    if (item >= copies[middle].end_item) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  return first;
}

__global__ void __launch_bounds__(block_threads)
    move_groups(const __grid_constant__ ExchangeLaunch launch) {
  follow_earlier_work();
  const CopyGroup* group = launch.groups;
  int block = static_cast<int>(blockIdx.x);
  for (; block >= group->blocks; ++group) block -= group->blocks;

  int number = group->first_copy;
  ItemCopy current = launch.copies[number];
  std::int64_t first_item = 0;
  group->turn.await();
  const std::int64_t end = min((block + 1) * group->items_per_block, group->items);
  for (std::int64_t item = block * group->items_per_block + threadIdx.x; item < end;) {
    if (item >= current.end_item) {
      number = copy_with(item, launch.copies, number + 1, group->last_copy);
      first_item = launch.copies[number - 1].end_item;
      current = launch.copies[number];
    }
    item += block_threads * move_items(current, item - first_item,
                                       min(end, current.end_item) - first_item, group->turn.buffer,
                                       launch.op);
  }
  group->turn.finish(group->blocks);
}

/// `keep_cells` makes each item a whole cell, as arithmetic needs.
ItemCopy cut_into_items(const Copy& original, bool keep_cells) {
  ItemCopy items{.copy = original.in_memory_order(), .item_bytes = original.cell.bytes};
  Copy& copy = items.copy;
  if (copy.cell.bytes > 16 && copy.extents[0] == 1 && !copy.has_plain_rows()) {
    // One thread would take long over a large cell, so each becomes a row.
    copy.extents = {copy.extents[1], copy.extents[2], 1};
    copy.to_strides = {copy.to_strides[1], copy.to_strides[2], copy.cell.bytes};
    copy.from_strides = {copy.from_strides[1], copy.from_strides[2], copy.cell.bytes};
  }
  const bool by_rows = !keep_cells && copy.has_plain_rows();
  const std::int64_t run_bytes = copy.cell.bytes * (by_rows ? copy.extents[2] : 1);
  std::uint64_t bits = 16 | run_bytes | copy.message_offset |
                       reinterpret_cast<std::uintptr_t>(copy.to) |
                       reinterpret_cast<std::uintptr_t>(copy.from);
  for (int axis = 0; axis < (by_rows ? 2 : 3); ++axis) {
    if (copy.extents[axis] > 1) bits |= copy.to_strides[axis] | copy.from_strides[axis];
  }
  items.word_bytes = 1 << std::countr_zero(bits);
  if (by_rows) {
    items.item_bytes = items.word_bytes;
    copy.to_strides[2] = copy.from_strides[2] = items.word_bytes;
    copy.extents[2] = run_bytes / items.word_bytes;
  }
  return items;
}

class GpuExchange final : public Exchange {
 public:
  GpuExchange(const Team& team, const Call& call, Traffic traffic, Channels channels)
      : Exchange(std::move(traffic), std::move(channels)) {
    std::vector<ItemCopy> table;
    for (const Message& message : traffic_.sends) packs_.push_back(add(table, message.copies));
    for (const Message& message : traffic_.receives) {
      unpacks_.push_back(add(table, message.copies));
      single_unpacks_.push_back(add_singly(table, message.copies));
    }
    local_ = add(table, traffic_.local);
    single_local_ = add_singly(table, traffic_.local);
    table_ = upload(MemoryKind::cuda, std::as_bytes(std::span(table)));
    launch_.copies = reinterpret_cast<const ItemCopy*>(table_.data());

    const int sharers = gpus_of(team, call)[team.rank()].sharers;
    waits_in_kernel_ = kernels_may_wait(team) && fit_waiting_blocks(sharers);
    one_launch_ = waits_in_kernel_ && packs_.size() + unpacks_.size() < groups_per_launch;
  }

  void start() override {
    enqueue_packs();
    enqueue(local_);
    launch();
    commit();
  }

  void finish() override {
    enqueue_unpacks();
    launch();
    release();
  }

  void start_and_finish() override {
    if (!one_launch_) return Exchange::start_and_finish();
    enqueue_packs();
    enqueue(local_);
    enqueue_unpacks();
    launch();
    commit();
    release();
  }

  void combine(CellOp op) override {
    enqueue_packs();
    launch();
    commit();
    combine_in_order(single_local_, nullptr, op);
    for (std::size_t i = 0; i < single_unpacks_.size(); ++i) {
      combine_in_order(single_unpacks_[i], channels_.receivers[i].wait(), op);
      channels_.receivers[i].release();
    }
    flush_sends();
  }

 private:
  static CopyGroup add(std::vector<ItemCopy>& table, std::span<const Copy> copies,
                       bool keep_cells = false) {
    CopyGroup group{.first_copy = static_cast<int>(table.size())};
    for (const Copy& copy : copies) {
      ItemCopy items = cut_into_items(copy, keep_cells);
      items.end_item = group.items += items.copy.extents.product();
      table.push_back(items);
    }
    group.last_copy = static_cast<int>(table.size()) - 1;
    constexpr std::int64_t items_per_block = 2 * block_threads;
    group.blocks =
        static_cast<int>(std::min<std::int64_t>(divide_up(group.items, items_per_block), 1024));
    return group;
  }

  /// A group for each copy: their targets may overlap, so `combine` launches them one by one.
  static std::vector<CopyGroup> add_singly(std::vector<ItemCopy>& table,
                                           std::span<const Copy> copies) {
    std::vector<CopyGroup> groups;
    for (const Copy& copy : copies) groups.push_back(add(table, {&copy, 1}, true));
    return groups;
  }

  /// Blocks that wait hold their multiprocessors, which a peer on this GPU may need in order to
  /// send. So messages are awaited inside their kernels only if they can do with few blocks.
  bool fit_waiting_blocks(int sharers) {
    constexpr std::int64_t most_items_per_block = std::int64_t{64} * block_threads;
    const int multiprocessors = gpu::multiprocessors(Cuda{}.device());
    std::vector<CopyGroup*> groups;
    for (auto* messages : {&packs_, &unpacks_}) {
      for (CopyGroup& group : *messages) groups.push_back(&group);
    }
    std::erase_if(groups, [](const CopyGroup* group) { return group->blocks == 0; });
    std::vector<int> blocks(groups.size(), 1);
    const auto load = [&](std::size_t n) { return divide_up(groups[n]->items, blocks[n]); };
    const auto busiest = [&] {
      std::size_t most = 0;
      for (std::size_t n = 1; n < groups.size(); ++n) most = load(n) > load(most) ? n : most;
      return most;
    };
    int spare = (multiprocessors - 1) / sharers - static_cast<int>(groups.size());
    if (groups.empty() || spare < 0) return groups.empty();
    for (; spare > 0 && blocks[busiest()] < groups[busiest()]->blocks; --spare) ++blocks[busiest()];
    if (load(busiest()) > most_items_per_block) return false;
    for (std::size_t n = 0; n < groups.size(); ++n) groups[n]->blocks = blocks[n];
    return true;
  }

  void enqueue(CopyGroup group, const Turn& turn = {}) {
    if (group.blocks == 0) return;
    if (launch_.size == groups_per_launch) launch();
    group.turn = turn;
    group.items_per_block = round_up(divide_up(group.items, group.blocks), 32);
    launch_.groups[launch_.size++] = group;
  }

  void launch(CellOp op = CellOp::assign) {
    if (launch_.size == 0) return;
    int blocks = 0;
    for (int i = 0; i < launch_.size; ++i) blocks += launch_.groups[i].blocks;
    launch_.op = op;
    launch_.size = 0;
    const cudaStream_t stream = Cuda{}.stream();
    launch_early(move_groups, {static_cast<unsigned>(blocks), block_threads}, stream,
                 has_early_wait<move_groups>(), "Halo: launching the exchange", launch_);
  }

  void enqueue_packs() {
    for (std::size_t i = 0; i < packs_.size(); ++i) {
      Sender& sender = channels_.senders[i];
      enqueue(packs_[i], waits_in_kernel_ ? sender.begin_turn() : Turn{.buffer = sender.begin()});
    }
  }

  void enqueue_unpacks() {
    for (std::size_t i = 0; i < unpacks_.size(); ++i) {
      Receiver& receiver = channels_.receivers[i];
      enqueue(unpacks_[i], waits_in_kernel_ ? receiver.wait_turn() : reading(receiver.wait()));
    }
  }

  void commit() {
    for (Sender& sender : channels_.senders) {
      waits_in_kernel_ ? sender.commit_turn() : sender.commit();
    }
  }

  void release() {
    for (Receiver& receiver : channels_.receivers) {
      waits_in_kernel_ ? receiver.release_turn() : receiver.release();
    }
    flush_sends();
  }

  void combine_in_order(const std::vector<CopyGroup>& groups, const std::byte* message, CellOp op) {
    for (const CopyGroup& group : groups) {
      enqueue(group, reading(message));
      launch(op);
    }
  }

  static Turn reading(const std::byte* message) {
    return {.buffer = const_cast<std::byte*>(message)};
  }

  std::vector<CopyGroup> packs_;
  std::vector<CopyGroup> unpacks_;
  CopyGroup local_;
  std::vector<std::vector<CopyGroup>> single_unpacks_;
  std::vector<CopyGroup> single_local_;
  Allocation table_;
  ExchangeLaunch launch_;
  bool waits_in_kernel_ = false;
  bool one_launch_ = false;
};

}  // namespace

std::unique_ptr<Exchange> make_gpu_exchange(const Team& team, const Call& call, Traffic traffic,
                                            Channels channels) {
  return std::make_unique<GpuExchange>(team, call, std::move(traffic), std::move(channels));
}

}  // namespace sundog::detail::inline grid
