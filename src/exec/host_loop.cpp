#include <sundog/exec/host_loop.hpp>

#include <algorithm>

#include <sundog/exec/host_reduce.hpp>

namespace sundog::detail {
namespace {

std::int64_t divide_up(std::int64_t count, std::int64_t by) { return (count - 1) / by + 1; }

/// Few points must still spread over the threads, since each may be dear. Many make chunks long
/// enough that starting and ending one costs nothing.
int chunks_for(std::int64_t points) {
  return static_cast<int>(std::clamp<std::int64_t>(points / 8192, 64, 1024));
}

}  // namespace

bool has_avx2() noexcept {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return false;
#endif
}

Chunks::Chunks(std::int64_t points) : Chunks(points, chunks_for(points)) {}

Chunks::Chunks(std::int64_t points, int most) : points_(points), size_(divide_up(points, most)) {
  constexpr int widest = lanes_for<float>;
  if (size_ > widest) size_ = divide_up(size_, widest) * widest;
  count_ = divide_up(points, size_);
}

}  // namespace sundog::detail
