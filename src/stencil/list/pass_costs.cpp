#include "stencil/list/pass_costs.hpp"

#include <cmath>

namespace sundog::detail::inline stencil {

double PassCosts::share_of(const PassStage& stage) const {
  const Box<3> domain = list_.grid().domain();
  return static_cast<double>(intersection(domain, stage.region.value_or(domain)).size()) /
         static_cast<double>(domain.size());
}

double PassCosts::bytes_touched(const PassStage& stage) {
  const StencilLayout& layout = *stage.layout;
  double bytes = 0;
  for (int i = 0; i < std::ssize(layout.inputs); ++i) {
    const auto span = static_cast<double>(layout.reads(i).span(2));
    const double points =
        layout.corners ? std::pow(span + 1, layout.rank()) : layout.rank() * span + 1;
    bytes += points * layout.inputs[i]->cell_bytes();
  }
  for (const FieldCore* field : layout.outputs) bytes += field->cell_bytes();
  return bytes;
}

}  // namespace sundog::detail::inline stencil
