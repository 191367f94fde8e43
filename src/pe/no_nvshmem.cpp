#include "pe/nvshmem.hpp"

namespace sundog::detail {

Nvshmem* start_nvshmem(const Team& /*world*/, const Call& /*call*/, bool required) {
  if (required) refuse("SUNDOG_GPU_TRANSPORT=nvshmem: this Sundog was built without NVSHMEM");
  return nullptr;
}

void stop_nvshmem() {}

}  // namespace sundog::detail
