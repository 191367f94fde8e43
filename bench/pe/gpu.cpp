// Calls on the stream, beside NVSHMEM's, or where that is missing beside Sundog's blocking ones.

#include <algorithm>

#include <sundog/exec/deep_copy.hpp>
#include <sundog/view/subview.hpp>

#include "bench/pe/gpu_peer.hpp"
#include "bench/pe/pe.hpp"

namespace sundog::bench::one_sided {
namespace {

using Word = std::uint64_t;

/// `Calls` is a PeStream or a Pe.
template <class Calls>
class Sundog final : public GpuLibrary {
 public:
  Sundog(const Pe& pe, const Calls& calls, std::int64_t words)
      : calls_(calls),
        data_(pe.allocate<Word, CudaSpace>(words)),
        flag_(pe.allocate<Word, CudaSpace>(1)) {}

  std::string name() const override { return "blocking calls"; }
  View<Word*, CudaSpace> words() const override { return data_.view(); }
  void put(std::int64_t to, std::int64_t from, std::int64_t count, int pe) override {
    calls_.put(data_, to, View<Word*, CudaSpace>(data_.data() + from, count), pe);
  }
  void put_signal(std::int64_t to, std::int64_t from, Word signal, int pe) override {
    calls_.put_signal(data_, to, View<Word*, CudaSpace>(data_.data() + from, 1),
                      set_signal(flag_, 0, signal), pe);
  }
  void wait(Word signal) override { calls_.wait_until(flag_, 0, Compare::greater_equal, signal); }
  void barrier() override { calls_.barrier(); }

 private:
  const Calls& calls_;
  Symmetric<Word, CudaSpace> data_;
  Symmetric<Word, CudaSpace> flag_;
};

/// The three cases for one library. The first half of its words is the source of all puts.
class Cases {
 public:
  Cases(const Pe& pe, GpuLibrary& library, const View<Word*, HostSpace>& values)
      : pe_(pe), library_(library), values_(values), half_(values.size()) {
    if (pe.rank() == 0) deep_copy(subview(library.words(), Range{0, half_}), values);
  }

  /// PE 0 sends a word of the source, and PE 1 sends it back.
  void ping_pong(int count) {
    for (int i = 0; i < count && pe_.rank() < 2; ++i) {
      const auto index = static_cast<std::int64_t>(++trips_ % half_);
      if (pe_.rank() == 0) library_.put_signal(half_, index, trips_, 1);
      library_.wait(trips_);
      if (pe_.rank() == 1) library_.put_signal(half_, half_, trips_, 0);
    }
    sundog::fence();
  }
  bool came_back() const { return pe_.rank() > 1 || received(1)(0) == values_(trips_ % half_); }

  void put(int count, std::int64_t words) {
    for (int i = 0; i < count && pe_.rank() == 0; ++i) library_.put(half_, 0, words, 1);
    sundog::fence();
  }
  bool arrived(std::int64_t words) const {
    return pe_.rank() != 1 ||
           std::equal(values_.data(), values_.data() + words, received(words).data());
  }

  void barrier(int count) {
    for (int i = 0; i < count; ++i) library_.barrier();
    sundog::fence();
  }

 private:
  View<Word*, HostSpace> received(std::int64_t words) const {
    View<Word*, HostSpace> copy("received", words);
    deep_copy(copy, subview(library_.words(), Range{half_, half_ + words}));
    return copy;
  }

  const Pe& pe_;
  GpuLibrary& library_;
  View<Word*, HostSpace> values_;
  std::int64_t half_;
  Word trips_ = 0;
};

}  // namespace

std::vector<Row> on_gpu(Pe& pe, const Options& options) {
  constexpr std::int64_t words_per_mebibyte = (1 << 20) / sizeof(Word);
  const std::int64_t largest = options.quick ? 4 : 128;
  const auto values = random_words(largest * words_per_mebibyte, 1);
  const PeStream stream = pe.on_stream();
  Sundog<PeStream> sundog(pe, stream, 2 * values.size());
  std::unique_ptr<GpuLibrary> rival = nvshmem_library(pe, 2 * values.size());
  if (!rival) rival = std::make_unique<Sundog<Pe>>(pe, pe, 2 * values.size());
  Cases ours(pe, sundog, values);
  Cases theirs(pe, *rival, values);

  const auto race = [&](const std::string& name, int count, const auto& work) {
    return contest(pe, options, count, {name, [&](int n) { work(ours, n); }},
                   {rival->name(), [&](int n) { work(theirs, n); }});
  };
  std::vector<Row> rows;
  rows.push_back(one_way(race("put_signal 8 B", 200, [](Cases& c, int n) { c.ping_pong(n); })));
  require(ours.came_back() && theirs.came_back(), rows.back().name);
  for (const std::int64_t mebibytes : {std::int64_t{1}, largest}) {
    const std::int64_t words = mebibytes * words_per_mebibyte;
    const Row row = race(detail::concat("put ", mebibytes, " MiB"), mebibytes == 1 ? 200 : 20,
                         [words](Cases& c, int n) { c.put(n, words); });
    require(ours.arrived(words) && theirs.arrived(words), row.name);
    rows.push_back(with_rate(row, mebibytes << 20));
  }
  rows.push_back(
      race(detail::concat("barrier of ", pe.size()), 200, [](Cases& c, int n) { c.barrier(n); }));
  return rows;
}

}  // namespace sundog::bench::one_sided
