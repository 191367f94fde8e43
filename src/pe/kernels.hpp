#pragma once

#include <cuda_runtime_api.h>

#include "pe/gpu.hpp"

// The launches behind Gpu's methods of the same names.
namespace sundog::detail::kernels {

/// Loading a kernel waits for those that are running, so it mustn't be left until one may be
/// spinning.
void load();

/// `blocks_done` is a zeroed word that launches on one stream may share.
void put_signal(cudaStream_t stream, std::byte* to, const std::byte* from, std::size_t bytes,
                std::byte* flag, const Update& update, unsigned* blocks_done);
void atomic(cudaStream_t stream, std::byte* target, const Update& update, void* old);
void wait_until(cudaStream_t stream, GpuWatch watch, const std::byte* flag,
                const Condition& condition, int peer);
void meet(cudaStream_t stream, GpuWatch watch, const GpuGathering& gathering);
void await_turn(cudaStream_t stream, const Turn& turn);
void finish_turn(cudaStream_t stream, const Turn& turn);

}  // namespace sundog::detail::kernels
