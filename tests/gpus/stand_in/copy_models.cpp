// Models of the kernels that copy strided cells: the copy engine's, and the halo exchange's.

#include <cstring>

#include "gpus/stand_in/kernels.hpp"
#include "grid/gpu_exchange_arguments.hpp"
#include "view/copy_plan.hpp"

namespace sundog::test::stand_in {
namespace {

using namespace detail;

/// The bytes that a strided side of a copy spans, counted from its first element.
struct Span {
  std::int64_t low;
  std::int64_t high;

  void add_axis(std::int64_t extent, std::int64_t stride) {
    (stride < 0 ? low : high) += (extent - 1) * stride;
  }

  template <class Byte>
  Byte* at(const Device& device, Byte* first) const {
    return device.at(first + low, high - low) - low;
  }
};

void copy_axis(const CopyPlan& plan, int axis, std::byte* to, const std::byte* from) {
  const auto [extent, to_words, from_words] = plan.axes[axis];
  for (std::int64_t i = 0; i < extent; ++i) {
    std::byte* target = to + i * to_words * plan.word_bytes;
    const std::byte* source = from + i * from_words * plan.word_bytes;
    if (axis > 0) {
      copy_axis(plan, axis - 1, target, source);
    } else {
      std::memcpy(target, source, plan.word_bytes);
    }
  }
}

void move_items(const Device& device, const ItemCopy& items, std::byte* message, CellOp op) {
  const Copy& copy = items.copy;
  if (copy.extents.product() == 0) return;
  Span to_span{0, items.item_bytes};
  Span from_span = to_span;
  for (int axis = 0; axis < 3; ++axis) {
    to_span.add_axis(copy.extents[axis], copy.to_strides[axis]);
    from_span.add_axis(copy.extents[axis], copy.from_strides[axis]);
  }
  std::byte* first_to = to_span.at(device, copy.to ? copy.to : message + copy.message_offset);
  const std::byte* first_from =
      from_span.at(device, copy.from ? copy.from : message + copy.message_offset);
  Copy on_host = copy;
  on_host.reflections =
      device.at(copy.reflections, std::size_t{2} * copy.reflection_count * copy.cell.bytes);

  for (std::int64_t item = 0; item < copy.extents.product(); ++item) {
    std::byte* to = first_to;
    const std::byte* from = first_from;
    std::int64_t rest = item;
    for (int axis = 2; axis >= 0; rest /= copy.extents[axis--]) {
      to += rest % copy.extents[axis] * copy.to_strides[axis];
      from += rest % copy.extents[axis] * copy.from_strides[axis];
    }
    if (op != CellOp::assign) {
      on_host.fold(op, to, from);
    } else if (copy.reflection_count > 0) {
      on_host.reflect(to, from);
    } else {
      std::memcpy(to, from, items.item_bytes);
    }
  }
}

}  // namespace

Model copy_model(const KernelLaunch& launch) {
  if (!launch.names("::copy_words<") && !launch.names("::transpose_words<")) return {};
  return [plan = launch.argument<CopyPlan>(0)](const Device& device) {
    Span to{0, plan.word_bytes};
    Span from = to;
    for (int axis = 0; axis < plan.rank; ++axis) {
      to.add_axis(plan.axes[axis].extent, plan.axes[axis].to * plan.word_bytes);
      from.add_axis(plan.axes[axis].extent, plan.axes[axis].from * plan.word_bytes);
    }
    copy_axis(plan, plan.rank - 1, to.at(device, plan.to), from.at(device, plan.from));
  };
}

Model exchange_model(const KernelLaunch& launch) {
  if (!launch.names("::move_groups(")) return {};
  return [work = launch.argument<ExchangeLaunch>(0), blocks = launch.blocks](const Device& device) {
    const CopyGroup* group = work.groups;
    for (unsigned done = 0; done < blocks; done += group++->blocks) {
      await_turn(device, group->turn);
      const ItemCopy* next = work.copies + group->first_copy;
      for (std::int64_t items = 0; items < group->items; ++next) {
        move_items(device, *device.at(next), group->turn.buffer, work.op);
        items = device.at(next)->end_item;
      }
      finish_turn(device, group->turn);
    }
  };
}

}  // namespace sundog::test::stand_in
