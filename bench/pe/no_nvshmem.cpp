#include "bench/pe/gpu_peer.hpp"

namespace sundog::bench::one_sided {

std::unique_ptr<GpuLibrary> nvshmem_library(Pe& /*pe*/, std::int64_t /*words*/) { return nullptr; }

}  // namespace sundog::bench::one_sided
