#pragma once

#include <array>
#include <type_traits>

#include <sundog/view/view.hpp>

namespace sundog {

/// The elements of `view` as the given mdspan type, which does not keep them alive. Throws unless
/// that type can describe the extents and the strides.
template <detail::MdspanLike Mdspan, AnyView V>
Mdspan to_mdspan(const V& view) {
  static_assert(Mdspan::rank() == V::rank, "to_mdspan: the ranks differ");
  using Extents = typename Mdspan::extents_type;
  using Mapping = typename Mdspan::mapping_type;
  using Ints = std::array<typename Extents::index_type, V::rank>;
  using Int = typename Ints::value_type;

  const auto refuse = [&] {
    detail::fail("to_mdspan: the type can't describe ", detail::describe(view.owner().get()),
                 ", of extents ", view.extents(), " and strides ", view.strides());
  };
  if (static_cast<std::int64_t>(static_cast<Int>(view.span())) != view.span()) refuse();
  Ints extents{};
  Ints strides{};
  for (int axis = 0; axis < V::rank; ++axis) {
    const auto fixed = static_cast<std::int64_t>(Extents::static_extent(axis));  // -1 if dynamic
    if ((fixed >= 0 && fixed != view.extent(axis)) || view.stride(axis) < 0) refuse();
    extents[axis] = static_cast<Int>(view.extent(axis));
    strides[axis] = static_cast<Int>(view.stride(axis));
  }

  if constexpr (std::is_constructible_v<Mapping, Extents, Ints>) {
    return Mdspan(view.data(), Mapping(Extents(extents), strides));
  } else {
    const Mdspan result(view.data(), Mapping(Extents(extents)));
    const Index<V::rank> implied = detail::shape_of_foreign<V::rank>(result).strides;
    for (int axis = 0; axis < V::rank && view.size() > 0; ++axis) {
      if (view.extent(axis) > 1 && implied[axis] != view.stride(axis)) refuse();
    }
    return result;
  }
}

}  // namespace sundog
