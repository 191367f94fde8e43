#include "solver/multigrid/levels.hpp"

#include <algorithm>

#include <sundog/grid/redistribute.hpp>

namespace sundog::detail::inline solver {
namespace {

/// Fewer cells than this aren't worth a PE's exchanges.
constexpr std::int64_t cells_worth_a_pe = 4096;

const GridCore& grid_of(const Owner& handle) { return static_cast<const GridCore&>(*handle.get()); }

int pes_with_cells(const GridCore& grid) {
  int count = 0;
  for (int pe = 0; pe < grid.team().size(); ++pe) count += grid.owned_by(pe).empty() ? 0 : 1;
  return count;
}

Boundary boundary_of(const LevelWall& wall, double spacing) {
  if (wall.a == 0) return Boundary::mirror();
  if (wall.scale(spacing) == 0) return Boundary::value(0);
  return Boundary::robin(wall.a, wall.b / spacing, 0);
}

}  // namespace

Hierarchy::Hierarchy(const FieldCore& u, const Equation& a, const Call& call)
    : operations_(operations_for(a.cycles)), equation_(a) {
  Level& first = levels_.emplace_back(Level{a.axes, a.grid});
  set_operator(first);
  if (varies()) {
    first.a.resistivity = a.resistivity;
    first.f = new_field("Multigrid's f", first, first.grid, 0);
    plan_cycle(first);
  } else if (a.narrows) {
    first.f = new_field("Multigrid's f", first, first.grid, 0);
    first.u = new_vector("Multigrid's u");
    first.r = new_vector("Multigrid's r");
  } else {
    FieldSpec spec = with_halo(a.cycles, u.rank(), 1, {});
    spec.boundary = u.spec().boundary;
    first.r = Owner(new FieldCore("Multigrid's r", first.grid, spec, nullptr, where_));
  }
  for (;;) {
    const LevelAxes& last = levels_.back().axes;
    const std::int64_t cells = last.coarser(varies()).extents().product();
    // The single cell of a singular problem has nothing to solve for.
    if (cells == last.extents().product() || (cells == 1 && last.is_singular())) break;
    add_coarser_level(call);
  }
}

Owner Hierarchy::new_field(std::string_view label, const Level& level, const Owner& grid,
                           int halo) const {
  const int rank = grid_of(grid).rank();
  FieldSpec spec = with_halo(equation_.cycles, rank, halo, {});
  for (int axis = 3 - rank; axis < 3; ++axis) {
    const LevelAxis& along = level.axes.axes[axis];
    spec.boundary[axis] = {boundary_of(along.walls[0], along.width_at(0)),
                           boundary_of(along.walls[1], along.width_at(1))};
  }
  return Owner(new FieldCore(label, grid, spec, nullptr, where_));
}

Owner Hierarchy::new_faces(const Owner& grid, int axis) const {
  // The owner of the last coarse cell reads the last fine face, which may be two past its block.
  FieldSpec spec = with_halo(equation_.cycles, grid_of(grid).rank(), 2, Boundary::value(0));
  spec.staggered[axis] = true;
  return Owner(new FieldCore("Multigrid's faces", grid, spec, nullptr, where_));
}

void Hierarchy::set_operator(Level& level) const {
  level.a.shift = level.axes.shift / equation_.unit;
  for (int axis = 0; axis < 3; ++axis) {
    level.a.weights[axis] =
        level.axes.axes[axis].weight() * (equation_.coefficient_unit / equation_.unit);
    level.a.shares[axis] = level.axes.axes[axis].share();
  }
}

/// The finest level has its faces only for as long as the result lives.
Owner Hierarchy::faces_with_ghosts(const Level& level, int axis, const Call& call) const {
  Owner faces;
  if (level.a.faces.empty()) {
    faces = new_faces(level.grid, axis);
    operations_.set_faces(field_of(faces), level.a, axis);
  } else {
    faces = level.a.faces[axis - 3 + grid_of(level.grid).rank()];
  }
  fill_all_ghosts(field_of(faces), call);
  return faces;
}

std::vector<double> Hierarchy::gains(const Level& level, double damping) const {
  std::vector<double> weights = level.axes.smoothing_weights(damping, varies());
  for (double& weight : weights) weight *= varies() ? 1 : equation_.unit;
  return weights;
}

std::vector<SharedStage> Hierarchy::smoothing(const Level& level, const Owner& u, const Owner& f,
                                              std::span<const double> gains, double mean) const {
  std::vector<SharedStage> stages;
  for (std::size_t step = 0; step < gains.size(); ++step) {
    const bool ends_in_u = (gains.size() - step) % 2 == 1;
    stages.push_back(
        operations_.relaxation(ends_in_u ? u : level.r, ends_in_u ? level.r : u, f, level.a,
                               {.gain = gains[step], .mean = mean, .jacobi = varies()}, where_));
  }
  return stages;
}

SharedStage Hierarchy::residual(const Level& level, const Owner& out, const Owner& u,
                                const Owner& f, double mean) const {
  return operations_.relaxation(out, u, f, level.a, {.keep = 0, .mean = mean}, where_);
}

void Hierarchy::run(const std::vector<SharedStage>& stages) const {
  run_stages(stages, 1, {}, where_);
}

void Hierarchy::plan_cycle(Level& level) const {
  // Interpolation reads a second ghost where a block starts at an odd cell.
  const int halo = &level == &finest() ? 1 : 2;
  level.u = new_field("Multigrid's u", level, level.grid, halo);
  level.r = new_field("Multigrid's r", level, level.grid, halo);
  // Of each half of the smoothing. Conjugate gradients make up for less.
  const double damping = varies() ? 0.5 : 0.17;
  const std::vector<double> gains = this->gains(level, damping);
  level.first_gain = gains.front();
  level.before = smoothing(level, level.u, level.f, std::span(gains).subspan(1));
  level.before.push_back(residual(level, level.r, level.u, level.f));
  level.after = smoothing(level, level.u, level.f, gains);
}

/// Linear interpolation flattens a correction by 3/32 of its second differences. Adding those first
/// makes it as good as quadratic, for an eighth of the work.
SharedStage Hierarchy::sharpening(const Level& level, const PerAxis<int, 3>& factors) const {
  Operator differences;
  for (int axis = 0; axis < 3; ++axis) differences.weights[axis] = factors[axis] > 1 ? 1 : 0;
  return operations_.relaxation(level.r, level.u, level.u, differences,
                                {.gain = -3.0 / 32, .load = 0}, where_);
}

void Hierarchy::add_coarser_level(const Call& call) {
  const Level& fine = levels_.back();
  const GridCore& fine_grid = grid_of(fine.grid);
  const Owner aligned(new GridCore(fine_grid, fine.axes.factors()));
  Level level{fine.axes.coarser(varies()), aligned};
  const Index<3> extents = level.axes.extents();
  const int active = pes_with_cells(grid_of(aligned));
  const auto pes =
      static_cast<int>(std::clamp<std::int64_t>(extents.product() / cells_worth_a_pe, 1, active));
  const bool moves = 4 * pes <= active || (pes == 1 && active > 1);
  if (moves) {
    const int rank = fine_grid.rank();
    level.grid =
        grid_on_first_pes(fine_grid, extents, pes, {rank < 3 ? 1 : 0, rank < 2 ? 1 : 0, 0}, where_);
  }

  set_operator(level);
  for (int axis = 0; axis < 3; ++axis) {
    const auto row_of = [&](const LevelAxes& axes) {
      const LevelAxis& along = axes.axes[axis];
      return CellRow{static_cast<int>(along.extent), along.periodic, along.last_width};
    };
    level.cover[axis] = {row_of(fine.axes), row_of(level.axes), varies()};
  }
  for (int axis = 3 - fine_grid.rank(); axis < 3 && varies(); ++axis) {
    const Owner finer = faces_with_ghosts(fine, axis, call);
    const Owner faces = new_faces(aligned, axis);
    operations_.coarsen_faces(field_of(faces), field_of(finer), axis, level.cover);
    level.a.faces.push_back(moves ? new_faces(level.grid, axis) : faces);
    if (moves) redistribute_cells(field_of(level.a.faces.back()), field_of(faces), where_);
  }
  level.f = new_field("Multigrid's f", level, level.grid, 0);
  plan_cycle(level);

  if (!varies()) level.after.push_back(sharpening(level, fine.axes.factors()));
  const Owner& correction = varies() ? level.u : level.r;

  level.aligned_u = moves ? new_field("Multigrid's u", level, aligned, 2) : correction;
  level.aligned_f = moves ? new_field("Multigrid's f", level, aligned, 0) : level.f;
  const FieldCore& r = field_of(fine.r);
  level.finer_residual_ghosts = plan_transfers(call, {{&r, &r, true}});
  if (moves)
    level.gather = plan_transfers(call, {{&field_of(level.f), &field_of(level.aligned_f)}});
  level.spread = plan_transfers(call, {{&field_of(level.aligned_u), &field_of(correction), true}});
  levels_.push_back(std::move(level));
}

void Hierarchy::correct(std::size_t level, const FieldCore& u) const {
  if (level + 1 == levels_.size()) return;
  const Level& coarse = levels_[level + 1];
  coarse.finer_residual_ghosts->start_and_finish();
  operations_.restrict_to(field_of(coarse.aligned_f), field_of(levels_[level].r), coarse.cover);
  if (coarse.gather) coarse.gather->start_and_finish();
  cycle(level + 1);
  coarse.spread->start_and_finish();
  operations_.correct(u, field_of(coarse.aligned_u), coarse.cover, varies());
}

void Hierarchy::cycle(std::size_t level) const {
  const Level& here = levels_[level];
  operations_.relax_zero(field_of(here.r), field_of(here.f), here.a, here.first_gain);
  run(here.before);
  correct(level, field_of(here.u));
  run(here.after);
}

}  // namespace sundog::detail::inline solver
