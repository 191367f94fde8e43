#include "bench/stencil/cases.hpp"
#include "bench/stencil/stencil.hpp"

namespace sundog::bench {

template <class F, class Values>
struct SweepCell {
  template <std::integral... Ints>
  SUNDOG_FUNCTION void operator()(Ints... indices) const {
    to(indices...) = update_at(f, &from(indices...), plane_stride, row_stride);
  }
  F f;
  Values to;
  Values from;
  std::int64_t plane_stride;
  std::int64_t row_stride;
};

struct Gpu {
  using Space = CudaSpace;
  static constexpr const char* peer_name = "device copy";
  static constexpr int repeats = 5;

  template <class F, class Values>
  static void sweep(const F& f, const Values& to, const Values& from) {
    const auto strides = from.view().strides();
    parallel_for(Cuda{}, to.owned(), SweepCell<F, Values>{f, to, from, strides[0], strides[1]});
  }

  /// No step that reads and writes each cell once can beat a copy of those bytes.
  template <class F, class Values>
  static void peer(const F&, const Values& to, const Values& from) {
    const std::size_t bytes = to.owned().size() * sizeof(typename F::Cell);
    detail::check_cuda(cudaMemcpyAsync(to.view().data(), from.view().data(), bytes,
                                       cudaMemcpyDeviceToDevice, Cuda{}.stream()),
                       "bench stencil");
  }
};

std::vector<Row> run_stencil_on_gpu(const Options& options) {
  return run_cases<Gpu>(options, {.square = 16384,
                                  .cube = 768,
                                  .small = 512,
                                  .steps = 96,
                                  .pes = options.pes > 0 ? options.pes : 4});
}

}  // namespace sundog::bench
