#include "bench/halo/block.hpp"

#include <algorithm>
#include <chrono>

#include <sundog/collective/scalars.hpp>

namespace sundog::bench::halos {
namespace {

using detail::FieldCore;
using Clock = std::chrono::steady_clock;

/// Random values that depend on a cell's place in the domain and on the pattern's number.
std::vector<float> pattern(const FieldCore& field, const Box<3>& box, std::uint64_t number) {
  const Index<3> extents = field.domain().high;
  std::vector<float> values;
  for (std::int64_t cell = 0; cell < box.size(); ++cell) {
    std::uint64_t hash = number;
    std::int64_t rest = cell;
    for (int axis = 2; axis >= 0; rest /= box.extent(axis--)) {
      hash = (hash + detail::wrapped(box.low[axis] + rest % box.extent(axis), extents[axis])) *
             0x9e3779b97f4a7c15;
      hash ^= hash >> 29;
    }
    values.push_back(static_cast<float>(hash >> 40));
  }
  return values;
}

class Runner {
 public:
  explicit Runner(const Contender& contender)
      : contender_(contender), field_(detail::field_of(contender.field)), faces_(faces_of(field_)) {
    for (const Face& face : faces_) {
      for (int number = 0; number < patterns; ++number) {
        edges_[number].push_back(pattern(field_, face.edge, number));
      }
    }
  }

  /// The mean seconds of an exchange on the slowest PE.
  double time(int count) {
    // Rewriting a GPU's edges would take longer than the exchange, and its caches are coherent.
    const int together = detail::gpu_reaches(field_.kind()) ? count : 1;
    Clock::duration total{};
    for (int done = 0; done < count; done += together) {
      current_ = (current_ + 1) % patterns;
      for (std::size_t f = 0; f < faces_.size(); ++f)
        field_.write(faces_[f].edge, edges_[current_][f].data());
      field_.team().barrier();
      const auto start = Clock::now();
      for (int i = 0; i < together; ++i) contender_.exchange();
      if (together > 1) detail::fence(field_.kind());
      total += Clock::now() - start;
    }
    check();
    return allreduce(field_.team(), std::chrono::duration<double>(total).count() / count, Max{});
  }

 private:
  static constexpr int patterns = 3;  // more than any contender has buffers

  void check() const {
    for (const Face& face : faces_) {
      std::vector<float> ghosts(face.ghosts.size());
      field_.read(face.ghosts, ghosts.data());
      if (ghosts != pattern(field_, face.ghosts, current_)) {
        detail::fail("bench halo: ", contender_.name, " gave wrong ghosts");
      }
    }
  }

  const Contender& contender_;
  const FieldCore& field_;
  std::vector<Face> faces_;
  std::array<std::vector<std::vector<float>>, patterns> edges_;
  int current_ = 0;
};

}  // namespace

std::vector<Face> faces_of(const FieldCore& field) {
  std::vector<Face> faces;
  for (int axis = 3 - field.rank(); axis < 3; ++axis) {
    for (const int direction : {-1, 1}) {
      Index<3> outward;
      outward[axis] = direction;
      Box<3> edge = field.owned();
      if (direction > 0) edge.low[axis] = edge.high[axis] - 1;
      edge.high[axis] = edge.low[axis] + 1;
      faces.push_back({edge, edge.shifted(outward), *field.grid().neighbour(outward)});
    }
  }
  return faces;
}

Row race(const std::string& name, const Contender& ours, const Contender& theirs, bool quick) {
  const std::int64_t face_cells = faces_of(detail::field_of(ours.field)).front().edge.size();
  const int count =
      quick ? 4 : static_cast<int>(std::clamp<std::int64_t>(400000 / face_cells, 8, 200));
  std::array runners{Runner(ours), Runner(theirs)};
  std::array<std::vector<double>, 2> samples;
  for (int batch = 0; batch < (quick ? 1 : 9); ++batch) {
    for (const int who : {0, 1}) samples[who].push_back(runners[who].time(count));
  }
  for (auto& seconds : samples) std::ranges::sort(seconds);
  const std::size_t middle = samples[0].size() / 2;
  return {name, samples[0][middle], theirs.name, samples[1][middle]};
}

}  // namespace sundog::bench::halos
