#include "solver/transfer.hpp"

#include "grid/boxes.hpp"
#include "grid/decomposition.hpp"

namespace sundog::detail::inline solver {

std::unique_ptr<Exchange> plan_transfers(const Call& call, const std::vector<Transfer>& transfers) {
  std::vector<GhostRequest> requests;
  for (const Transfer& transfer : transfers) {
    const auto wanted = [transfer](int pe) {
      const FieldCore& to = *transfer.to;
      const Box<3> box = transfer.with_ghosts ? to.with_ghosts_of(pe, to.halo()) : to.owned_by(pe);
      return shell(box, &to == transfer.from ? to.owned_by(pe) : Box<3>());
    };
    GhostRequest& request =
        requests.emplace_back(ghosts_in_place(*transfer.from, transfer.to->cells(), wanted));
    request.source = transfer.from->cells();
  }
  return make_exchange(call, requests);
}

void fill_all_ghosts(const FieldCore& field, const Call& call) {
  plan_transfers(call, {{&field, &field, true}})->start_and_finish();
}

FieldSpec with_halo(FieldSpec spec, int rank, int halo, const Boundary& wall) {
  for (int axis = 3 - rank; axis < 3; ++axis) {
    spec.halo[axis] = {halo, halo};
    spec.boundary[axis] = {wall, wall};
  }
  return spec;
}

Owner grid_on_first_pes(const GridCore& like, const Index<3>& extents, int pes,
                        const PerAxis<int, 3>& splits, SourceLine where) {
  DecompositionInput input{
      extents, {like.periodic(0), like.periodic(1), like.periodic(2)}, std::vector<int>(pes)};
  const std::vector<Box<3>> blocks = deal_blocks(input, choose_pe_grid(input, splits), false);
  const int me = like.team().rank();
  return Owner(new GridCore(like.team(), like.rank(), me < pes ? blocks[me] : Box<3>(),
                            input.periodic, where));
}

}  // namespace sundog::detail::inline solver
