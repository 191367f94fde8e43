#include <algorithm>
#include <chrono>
#include <thread>

#include <gtest/gtest.h>

#include <sundog/view/subview.hpp>

#include "pe/values.hpp"
#include "support/errors.hpp"
#include "support/routes.hpp"

// Each PE addresses the next, so with nodes of two there are near and far pairs in every test.
namespace sundog::test {
namespace {

int next(const Pe& pe) { return (pe.rank() + 1) % pe.size(); }
int previous(const Pe& pe) { return (pe.rank() + pe.size() - 1) % pe.size(); }

template <class Space>
void put_and_get_through(Pe& pe) {
  for (const int count : {0, 1, 1021, 1'300'000}) {
    const auto data = pe.allocate<int>(count + 2);
    const auto source = view_of<Space>(counting(count, pe.rank() + 1));
    pe.put(data, 1, source, next(pe));
    deep_copy(source, -1);  // it may be reused at once
    pe.barrier();
    std::vector<int> expected = counting(count + 2, previous(pe));
    expected.front() = expected.back() = 0;
    EXPECT_TRUE(values_of(data.view()) == expected);

    pe.get(data, 1, source, next(pe));
    EXPECT_TRUE(values_of(source) == counting(count, pe.rank() + 1));
    pe.barrier();
  }
}

TEST(Access, PutsAndGetsAnyLength) { on_pes(4, put_and_get_through<DefaultMemorySpace>); }

TEST(Access, TheOtherSideMayBeInAnotherSpace) {
  using Other = std::conditional_t<SUNDOG_DEFAULT_CUDA, HostSpace, MockDeviceSpace>;
  on_pes(4, put_and_get_through<Other>);
}

TEST(Access, CopiesBetweenViewsOfAnyLayout) {
  on_pes(4, [](Pe& pe) {
    const auto data = pe.allocate<int>(120);
    const auto window =
        subview(data.view<LayoutRight>(4, 5, 6), Range{1, 3}, Range{1, 4}, Range{2, 6});
    const std::vector<int> mine = counting(24, 100 * pe.rank() + 1);
    const View<int***, LayoutLeft> source("source", 2, 3, 4);
    deep_copy(source, View<const int***, LayoutRight, HostSpace>(mine.data(), 2, 3, 4));
    pe.put(window, source, next(pe));
    pe.barrier();
    EXPECT_EQ(values_of(window), counting(24, 100 * previous(pe) + 1));
    EXPECT_EQ(std::ranges::count(values_of(data.view()), 0), 120 - 24);

    const View<int***, LayoutLeft, HostSpace> back("back", 2, 3, 4);
    pe.get(window, back, next(pe));
    EXPECT_EQ(values_of(back), mine);
    pe.barrier();

    pe.put(data, 0, source, next(pe));  // row-major, though the source is not
    pe.barrier();
    EXPECT_EQ(values_of(subview(data.view(), Range{0, 24})), counting(24, 100 * previous(pe) + 1));
  });
}

TEST(Access, PutsAndGetsWithAStride) {
  on_pes(4, [](Pe& pe) {
    constexpr std::int64_t count = 70'000;
    const auto data = pe.allocate<int>(3 * count);
    pe.put_strided(data, 2, 3, view_of(counting(count, pe.rank() + 1)), next(pe));
    pe.barrier();
    std::vector<int> expected(data.size());
    for (int i = 0; i < count; ++i) expected[2 + 3 * i] = previous(pe) + 1 + i;
    EXPECT_TRUE(values_of(data.view()) == expected);

    const View<int*> back("back", count);
    pe.get_strided(data, 2, 3, back, next(pe));
    EXPECT_TRUE(values_of(back) == counting(count, pe.rank() + 1));
    pe.barrier();
  });
}

TEST(Access, RefusesBadRanksAndRangesAndWritesNothing) {
  on_pes(4, [](Pe& pe) {
    const auto data = pe.allocate<int>("data", 8);
    const auto flags = pe.allocate<std::uint64_t>("flags", 1);
    const auto three = view_of(counting(3, 1));
    const int to = next(pe);
    EXPECT_TRUE(fails_with([&] { pe.put(data, 0, three, -1); }, {"put at", "no PE -1"}));
    EXPECT_TRUE(fails_with([&] { pe.put(data, 0, 1, 4); }, {"no PE 4"}));
    EXPECT_TRUE(fails_with([&] { pe.put(data, 6, three, to); }, {"offset 6", "\"data\"", "has 8"}));
    EXPECT_TRUE(fails_with([&] { pe.get(data, -1, to); }, {"offset -1"}));
    EXPECT_TRUE(fails_with([&] { pe.put_strided(data, 2, 3, three, to); }, {"\"data\""}));
    EXPECT_TRUE(fails_with([&] { pe.put_strided(data, 0, 0, three, to); }, {"stride 0"}));
    EXPECT_TRUE(fails_with([&] { pe.atomic_add(data, 8, 1, to); }, {"atomic_add"}));
    EXPECT_TRUE(fails_with([&] { pe.put_signal(data, 0, three, set_signal(flags, 1, 1), to); },
                           {"\"flags\""}));
    EXPECT_TRUE(fails_with([&] { pe.put(data.view(), three, to); }, {"extent 8", "has 3"}));
    EXPECT_TRUE(fails_with([&] { pe.put(three, three, to); }, {"Pe::allocate"}));
    EXPECT_TRUE(
        fails_with([&] { pe.put(View<int*>(data.data() + 6, 3), three, to); }, {"Pe::allocate"}));
    EXPECT_TRUE(fails_with([&] { data.view(3, 3); }, {"(3, 3)", "has 8"}));
    pe.barrier();
    EXPECT_EQ(values_of(data.view()), std::vector<int>(8));
  });
}

TEST(Atomics, HandOutEveryTicketOnce) {
  on_pes(4, [](Pe& pe) {
    constexpr std::int64_t each = 25;
    const auto counter = pe.allocate<std::int64_t>(1);
    const auto taken = pe.allocate<int>(each * pe.size());
    for (int i = 0; i < each; ++i)
      pe.atomic_add(taken, pe.atomic_fetch_add(counter, 0, 1, 0), 1, 3);
    pe.barrier();
    EXPECT_EQ(pe.atomic_fetch(counter, 0, 0), each * pe.size());
    EXPECT_EQ(values_of(taken.view()), std::vector<int>(taken.size(), pe.rank() == 3 ? 1 : 0));
  });
}

TEST(Atomics, MakeALock) {
  on_pes(4, [](Pe& pe) {
    const auto lock = pe.allocate<int>(1);
    const auto total = pe.allocate<double>(1);
    for (int i = 0; i < 5; ++i) {
      while (pe.atomic_compare_swap(lock, 0, 0, -1 - pe.rank(), 1) != 0) continue;
      pe.put(total, 0, pe.get(total, 0, 2) + 1, 2);
      pe.quiet();
      EXPECT_EQ(pe.atomic_swap(lock, 0, 0, 1), -1 - pe.rank());
    }
    pe.barrier();
    EXPECT_EQ(pe.get(total, 0, 2), 20);
  });
}

/// The swap returns only once its target has served it, if that is on another node.
TEST(Atomics, ReachAPeThatSpinsOnItsOwnMemory) {
  using namespace std::chrono_literals;
  on_pes(4, [](Pe& pe) {
    const auto flags = pe.allocate<int>(2);
    // Between threads a plain get would race with the swap.
    for (int flag = 0; flag < (is_launched() ? 2 : 1); ++flag) {
      if (pe.rank() == 0) {
        std::this_thread::sleep_for(50ms);  // so that PE 3 has left its last wait
        EXPECT_EQ(pe.atomic_swap(flags, flag, 1, 3), 0);
      } else if (pe.rank() == 3) {
        const auto look = [&] {
          return flag == 0 ? pe.atomic_fetch(flags, 0, 3) : pe.get(flags, 1, 3);
        };
        const auto limit = std::chrono::steady_clock::now() + 20s;
        while (look() == 0 && std::chrono::steady_clock::now() < limit) continue;
        EXPECT_EQ(look(), 1) << "flag " << flag;
      }
      pe.barrier();
    }
  });
}

TEST(Wait, ComparesSignedAndUnsignedValues) {
  on_pes(4, [](Pe& pe) {
    const auto narrow = pe.allocate<int>(1);
    const auto wide = pe.allocate<std::uint64_t>(1);
    pe.atomic_set(narrow, 0, -5, next(pe));
    pe.atomic_set(wide, 0, ~std::uint64_t{0}, next(pe));
    EXPECT_EQ(pe.wait_until(narrow, 0, Compare::less, 0), -5);
    while (!pe.test(wide, 0, Compare::greater, 1)) continue;
    using enum Compare;
    for (const Compare how : {equal, less_equal, greater_equal})
      EXPECT_TRUE(pe.test(narrow, 0, how, -5));
    for (const Compare how : {not_equal, less, greater}) EXPECT_FALSE(pe.test(narrow, 0, how, -5));
    pe.barrier();
  });
}

// Message passing: a reader that sees the flag must see the data. `publish` hands `source` to the
// next PE, and the flag of the PE `distance` ahead then says so.
using Flags = Symmetric<std::uint64_t>;
using Publish = void (*)(Pe&, const Symmetric<int>&, const View<int*>&, const Flags&, int round);

void passes_messages(int distance, Publish publish) {
  on_pes(4, [&](Pe& pe) {
    constexpr int count = 80'000;
    const auto data = pe.allocate<int>(count);
    const auto flags = pe.allocate<std::uint64_t>(1);
    const View<int*> source("source", count);
    const View<int*> seen("seen", count);
    const int holder = (pe.rank() + pe.size() - distance + 1) % pe.size();
    for (int round = 1; round <= 12; ++round) {
      deep_copy(source, round);
      publish(pe, data, source, flags, round);
      pe.wait_until(flags, 0, Compare::equal, round);
      pe.get(data, 0, seen, holder);
      EXPECT_EQ(std::ranges::count(values_of(seen), round), count);
      pe.barrier();
    }
  });
}

TEST(Ordering, WhoeverSeesASignalHasItsData) {
  passes_messages(
      1, [](Pe& pe, const auto& data, const auto& source, const auto& flags, int round) {
        pe.put_signal(data, 0, source,
                      round % 2 ? add_signal(flags, 0) : set_signal(flags, 0, round), next(pe));
      });
}

TEST(Ordering, AFenceOrdersOperationsToOnePe) {
  passes_messages(
      1, [](Pe& pe, const auto& data, const auto& source, const auto& flags, int round) {
        pe.put_nbi(data, 0, source, next(pe));
        pe.fence();
        round % 2 ? pe.atomic_add(flags, 0, 1, next(pe)) : pe.put(flags, 0, round, next(pe));
      });
}

TEST(Ordering, AfterQuietAThirdPeCanReadTheData) {
  passes_messages(2,
                  [](Pe& pe, const auto& data, const auto& source, const auto& flags, int round) {
                    pe.put_nbi(data, 0, source, next(pe));
                    pe.quiet();
                    pe.atomic_set(flags, 0, round, (pe.rank() + 2) % pe.size());
                  });
}

TEST(Ordering, ABarrierCompletesPutsAndQuietCompletesGets) {
  on_pes(4, [](Pe& pe) {
    constexpr int count = 200'000;
    const auto data = pe.allocate<int>(count);
    const View<int*> buffer("buffer", count);
    for (int round = 1; round <= 6; ++round) {
      deep_copy(buffer, round);
      pe.put_nbi(data.view(), buffer, next(pe));
      pe.barrier();
      EXPECT_EQ(std::ranges::count(values_of(data.view()), round), count);
      deep_copy(buffer, 0);
      pe.get_nbi(data, 0, buffer, previous(pe));
      pe.quiet();
      EXPECT_EQ(std::ranges::count(values_of(buffer), round), count);
      pe.barrier();
    }
  });
}

TEST(Ordering, APeThatHasReturnedStillAnswers) {
  on_pes(4, [](Pe& pe) {
    const auto data = pe.allocate<int>(1);
    deep_copy(data.view(), pe.rank());
    pe.barrier();
    if (pe.rank() != 0) return;
    for (int i = 0; i < 20; ++i) EXPECT_EQ(pe.get(data, 0, i % 4), i % 4);
  });
}

TEST(OnStream, PassesDataRoundARingWithNoWaitOfTheHost) {
  on_pes(4, [](Pe& pe) {
    const PeStream stream = pe.on_stream();
    for (const std::int64_t count : {1, 1023, 40'000, 1'100'000}) {
      const auto data = pe.allocate<int>(count * (pe.size() + 1));
      const auto flags = pe.allocate<std::uint64_t>(1);
      const auto part = [&](int i) {
        return subview(data.view(), Range{i * count, (i + 1) * count});
      };
      deep_copy(part(0), view_of(counting(count, pe.rank())));
      for (int hop = 1; hop <= pe.size(); ++hop) {
        stream.put_signal(data, hop * count, part(hop - 1), set_signal(flags, 0, hop), next(pe));
        stream.wait_until(flags, 0, Compare::greater_equal, hop);
        stream.fence();
      }
      EXPECT_TRUE(values_of(part(pe.size())) == counting(count, pe.rank()));
    }
  });
}

TEST(OnStream, ABarrierOrdersEveryPesWork) {
  on_pes(4, [](Pe& pe) {
    const PeStream stream = pe.on_stream();
    const auto data = pe.allocate<int>(1);
    const View<int*> seen("seen", 13);
    for (int round = 0; round < 10; ++round) {
      stream.atomic_add(data, 0, 1, next(pe));
      stream.barrier();
      stream.get(data, 0, subview(seen, Range{round, round + 1}), previous(pe));
      stream.barrier();
    }
    stream.atomic_fetch_add(data, 0, 1, seen.data() + 10, next(pe));
    stream.atomic_compare_swap(data, 0, 11, 12, seen.data() + 11, next(pe));
    stream.atomic_swap(data, 0, 0, seen.data() + 12, next(pe));
    EXPECT_EQ(values_of(seen), (std::vector{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 11, 12}));
  });
}

}  // namespace
}  // namespace sundog::test
