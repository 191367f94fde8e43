#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include <gtest/gtest.h>

#include <sundog/collective.hpp>
#include <sundog/pe.hpp>

namespace sundog::test {

/// ThreadSanitizer can't see OpenMP's barriers, and needs several times the memory.
#ifdef __SANITIZE_THREAD__
inline constexpr bool races_are_checked = true;
#else
inline constexpr bool races_are_checked = false;
#endif

inline constexpr Algorithm every_algorithm[] = {Algorithm::automatic, Algorithm::one_shot,
                                                Algorithm::two_shot,  Algorithm::ring,
                                                Algorithm::tree,      Algorithm::hierarchical};

/// Memory in the program's default space, in which a test lays out its buffers. A host image goes
/// up before a call and is compared afterwards, so a stray write anywhere in it is found.
template <class T>
class Pool {
 public:
  explicit Pool(const View<T*>& memory) : memory_(memory) {}
  explicit Pool(std::int64_t size) : memory_("pool", size) {}

  View<T*> part(std::int64_t first, std::int64_t count) const {
    return View<T*>(memory_.data() + first, count);
  }

  void write(const std::vector<T>& image) const {
    detail::copy_bytes(memory_.data(), kind, image.data(), host, image.size() * sizeof(T));
  }

  std::vector<T> read(std::size_t count) const {
    std::vector<T> image(count);
    detail::copy_bytes(image.data(), host, memory_.data(), kind, count * sizeof(T));
    detail::fence(kind);
    return image;
  }

  testing::AssertionResult holds(const std::vector<T>& image) const {
    const std::vector<T> found = read(image.size());
    const auto same = [](const T& a, const T& b) { return a == b; };
    const auto [got, wanted] = std::ranges::mismatch(found, image, same);
    if (got == found.end()) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "element " << got - found.begin() << " of "
                                       << image.size() << " is " << +*got << ", not " << +*wanted;
  }

 private:
  static constexpr detail::MemoryKind kind = DefaultMemorySpace::kind;
  static constexpr detail::MemoryKind host = detail::MemoryKind::host;

  View<T*> memory_;
};

/// Bits that differ for every rank and index.
inline std::uint64_t noise(int rank, std::int64_t index) {
  std::uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15 + (rank + 1) * 0xd1b54a32d192ed03;
  bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9;
  return bits ^ bits >> 29;
}

}  // namespace sundog::test
