#pragma once

#include <cstddef>
#include <optional>

#include <sundog/view/detail/cuda_queue.hpp>
#include <sundog/view/spaces.hpp>

#include "view/copy_plan.hpp"

struct CUevent_st;

// All that the view layer asks of CUDA. gpu.cpp and gpu_copy.cu implement it; in a build without
// CUDA no_gpu.cpp does, by throwing.
namespace sundog::detail::inline view::gpu {

using Stream = CUstream_st*;
using Event = CUevent_st*;

int current_device();
void use_device(int device);
/// Makes the caller's own device current again. It is for clean-up, so it ignores errors.
void restore_device(int device) noexcept;
/// Whether this thread has chosen a device, as by cudaSetDevice. Asking doesn't choose one.
bool has_context();
/// The device that the program, and not Sundog, last made current or used in this thread, if any.
/// Asking doesn't start CUDA.
std::optional<int> users_device();
int multiprocessors(int device);
int resident_threads(int device);
/// The most shared memory that a block may ask for.
int shared_bytes(int device);
/// In bytes a second, at its peak.
double memory_bandwidth(int device);
std::int64_t free_bytes(int device);

Stream create_stream();
void destroy_stream(Stream stream) noexcept;
void synchronize(Stream stream);
/// Tells one capture of a graph from another; 0 if the stream isn't being captured.
unsigned long long capture_id(Stream stream);

Event create_event();
void destroy_event(Event event) noexcept;
void record(Event event, Stream stream);
void synchronize(Event event);

/// MemoryKind::host for memory that CUDA doesn't know.
MemoryKind kind_of(const void* data);

/// Null if there is too little memory.
void* allocate(MemoryKind kind, std::size_t bytes);
/// Waits for kernels that may still use the block. While an exception is on its way out it doesn't:
/// the block then goes when this thread next allocates or frees, or ends.
void free(MemoryKind kind, void* block) noexcept;

void zero(void* block, std::size_t bytes, Stream stream);
void copy(void* to, const void* from, std::size_t bytes, Stream stream);
/// Both sides must be within a kernel's reach.
void copy(const CopyPlan& plan, Stream stream);

}  // namespace sundog::detail::inline view::gpu
