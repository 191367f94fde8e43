// Seeded random programs, with jitter, against a serial model. SUNDOG_TEST_OPERATIONS sets how
// long.

#include <algorithm>
#include <array>
#include <random>

#include <gtest/gtest.h>

#include <sundog/pe/channel.hpp>
#include <sundog/view/subview.hpp>

#include "core/settings.hpp"
#include "pe/setting.hpp"
#include "pe/values.hpp"
#include "support/routes.hpp"

namespace sundog::test {
namespace {

/// Every PE draws the same numbers and keeps the whole model, but makes only its own calls. Between
/// barriers, a PE touches only its own stripe of each array, so the result is determined.
class Program {
 public:
  Program(Pe& pe, unsigned seed) : pe_(pe), random_(seed) {
    const int next = (pe.rank() + 1) % pe.size();
    channels_ = detail::open_channels(pe, detail::Call("ring"), detail::MemoryKind::host,
                                      {{next, sizeof(Message)}}, {{previous(), sizeof(Message)}});
    for (Array& array : arrays_) allocate(array);
  }

  void step() {
    Array& array = arrays_[below(std::size(arrays_))];
    const int choice = below(100);
    if (choice < 2) return allocate(array);
    if (choice < 8) return check(array);
    if (choice < 30) return pass_messages();

    const int origin = below(pe_.size());
    const int target = below(pe_.size());
    const int count = 1 + below(array.stripe);
    const int offset = origin * array.stripe + below(array.stripe - count + 1);
    int* model = array.model[target].data() + offset;
    const int value = below(1000);
    const bool mine = origin == pe_.rank();
    if (choice < 60) {
      std::iota(model, model + count, value);
      if (mine) put(array.data, offset, counting(count, value), target, choice % 2 == 0);
    } else if (choice < 80) {
      if (mine) {
        EXPECT_EQ(pe_.atomic_fetch_add(array.data, offset, value, target), *model);
      }
      *model += value;
    } else if (mine) {
      const View<int*, HostSpace> got("got", count);
      pe_.get(array.data, offset, got, target);
      EXPECT_TRUE(std::equal(model, model + count, got.data()));
    }
  }

 private:
  using Message = std::array<int, 40>;

  struct Array {
    Symmetric<int, HostSpace> data;
    int stripe = 0;
    std::vector<std::vector<int>> model;
  };

  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }
  int previous() const { return (pe_.rank() + pe_.size() - 1) % pe_.size(); }

  void allocate(Array& array) {
    array.stripe = 1 + below(below(20) == 0 ? 5000 : 50);
    const int count = array.stripe * pe_.size();
    array.data = {};
    array.data = pe_.allocate<int, HostSpace>(count);
    array.model.assign(pe_.size(), std::vector<int>(count));
  }

  void put(const Symmetric<int, HostSpace>& data, int offset, const std::vector<int>& values,
           int target, bool blocking) {
    const auto source = view_of<HostSpace>(values);
    if (blocking) {
      pe_.put(data, offset, source, target);
      pe_.fence();
    } else {
      pe_.put_nbi(data, offset, source, target);
      pe_.quiet();
    }
  }

  void check(const Array& array) {
    pe_.barrier();
    EXPECT_TRUE(values_of(array.data.view()) == array.model[pe_.rank()]);
    pe_.barrier();
  }

  void pass_messages() {
    const int value = below(1000);
    reinterpret_cast<Message*>(channels_.senders[0].begin())->fill(value + pe_.rank());
    channels_.senders[0].commit();
    const auto& message = *reinterpret_cast<const Message*>(channels_.receivers[0].wait());
    EXPECT_EQ(std::ranges::count(message, value + previous()), std::ssize(message));
    channels_.receivers[0].release();
  }

  Pe& pe_;
  std::minstd_rand random_;
  Array arrays_[4];
  detail::Channels channels_;
};

TEST(Random, ProgramsMatchASerialModelUnderJitter) {
  const std::int64_t operations =
      detail::integer_setting("SUNDOG_TEST_OPERATIONS", 1, 1'000'000'000).value_or(3000);
  for (const int pes : {2, 3, 4}) {
    const Setting jitter("SUNDOG_JITTER", std::to_string(pes));
    on_pes(pes, [&](Pe& pe) {
      Program program(pe, pes);
      for (std::int64_t i = 0; i < operations / 3; ++i) program.step();
    });
  }
}

}  // namespace
}  // namespace sundog::test
