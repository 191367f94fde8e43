#pragma once

#include <memory>
#include <vector>

#include "grid/exchange.hpp"

// What solvers share for moving cells between decompositions, again and again.
namespace sundog::detail::inline solver {

/// A field to fill from another of the same extents on the team, which may be itself.
struct Transfer {
  const FieldCore* to;
  const FieldCore* from;
  bool with_ghosts = false;  ///< they come through the walls of `from`
};

/// Collective. The fields must outlive the result.
std::unique_ptr<Exchange> plan_transfers(const Call& call, const std::vector<Transfer>& transfers);

/// Collective. Fills a field's whole halo, once.
void fill_all_ghosts(const FieldCore& field, const Call& call);

/// `spec` with one width and one wall on all sides of a field of this rank.
FieldSpec with_halo(FieldSpec spec, int rank, int halo, const Boundary& wall);

/// Collective. A grid of these extents on the first `pes` PEs of the team of `like`, which wraps as
/// that does. The axes that have a 1 in `splits` aren't split; the others have 0.
Owner grid_on_first_pes(const GridCore& like, const Index<3>& extents, int pes,
                        const PerAxis<int, 3>& splits, SourceLine where);

}  // namespace sundog::detail::inline solver
