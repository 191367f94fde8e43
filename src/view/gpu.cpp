#include "view/gpu.hpp"

#include <dlfcn.h>

#include <atomic>
#include <exception>
#include <utility>
#include <vector>

#include <cuda_runtime_api.h>

#include <sundog/core/error.hpp>

namespace sundog::detail::inline view {

void check_cuda(int status, std::string_view what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed too
  throw CudaError(concat(what, ": ", cudaGetErrorString(static_cast<cudaError_t>(status))));
}

int gpu_count() noexcept {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();
  return 0;
}

namespace gpu {
namespace {

void free_now(MemoryKind kind, void* block) {
  kind == MemoryKind::pinned ? cudaFreeHost(block) : cudaFree(block);
}

/// The blocks that a thread dropped while an exception was on its way out. Freeing waits for every
/// kernel, and one that waits for a peer is cancelled only once the exception has reached sd::run.
class DeferredFrees {
 public:
  DeferredFrees() = default;
  DeferredFrees(const DeferredFrees&) = delete;
  DeferredFrees& operator=(const DeferredFrees&) = delete;
  ~DeferredFrees() {
    free_all();
    is_gone_ = true;
  }

  /// Null in the destructors that run after this thread's own.
  static DeferredFrees* of_this_thread() {
    if (is_gone_) return nullptr;
    thread_local DeferredFrees blocks;
    return &blocks;
  }

  void add(MemoryKind kind, void* block) { blocks_.emplace_back(kind, block); }
  void free_all() {
    for (const auto& [kind, block] : std::exchange(blocks_, {})) free_now(kind, block);
  }

 private:
  static inline thread_local bool is_gone_ = false;
  std::vector<std::pair<MemoryKind, void*>> blocks_;
};

void free_deferred() {
  DeferredFrees* deferred = DeferredFrees::of_this_thread();
  if (deferred && std::uncaught_exceptions() == 0) deferred->free_all();
}

thread_local int device_selected_by_sundog = -1;
thread_local std::optional<int> device_selected_by_user;

}  // namespace

// The runtime reports device 0 both before any choice and after cudaSetDevice(0). Only the driver
// can tell the two apart, since a choice binds a context to the thread.
bool has_context() {
  using GetContext = int (*)(void**);
  static std::atomic<GetContext> get_context = nullptr;  // null until the driver is loaded
  if (!get_context) {
    void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!driver) return false;
    get_context = reinterpret_cast<GetContext>(dlsym(driver, "cuCtxGetCurrent"));
  }
  void* context = nullptr;
  return get_context && get_context.load()(&context) == 0 && context;
}

int current_device() {
  int device = 0;
  check_cuda(cudaGetDevice(&device), "no GPU can be used");
  return device;
}

void use_device(int device) {
  const int current = current_device();
  if (current != device_selected_by_sundog) users_device();  // notes a choice before it is undone
  if (device != current)
    check_cuda(cudaSetDevice(device), concat("GPU ", device, " can't be used"));
  device_selected_by_sundog = device;
}

void restore_device(int device) noexcept { cudaSetDevice(device); }

std::optional<int> users_device() {
  if (has_context() && current_device() != device_selected_by_sundog) {
    device_selected_by_user = current_device();
  }
  return device_selected_by_user;
}

static int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check_cuda(cudaDeviceGetAttribute(&value, which, device), "asking for the GPU's size");
  return value;
}

int multiprocessors(int device) { return attribute(cudaDevAttrMultiProcessorCount, device); }

int resident_threads(int device) {
  return multiprocessors(device) * attribute(cudaDevAttrMaxThreadsPerMultiProcessor, device);
}

int shared_bytes(int device) { return attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device); }

double memory_bandwidth(int device) {
  const double transfers = 2e3 * attribute(cudaDevAttrMemoryClockRate, device);
  return transfers * attribute(cudaDevAttrGlobalMemoryBusWidth, device) / 8;
}

std::int64_t free_bytes(int device) {
  use_device(device);
  std::size_t available = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&available, &total), "asking about the GPU");
  return static_cast<std::int64_t>(available);
}

Stream create_stream() {
  Stream stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a CUDA stream");
  return stream;
}

// After `main` the runtime may be gone, and has then freed everything itself.
void destroy_stream(Stream stream) noexcept { cudaStreamDestroy(stream); }

void synchronize(Stream stream) { check_cuda(cudaStreamSynchronize(stream), "fence"); }

unsigned long long capture_id(Stream stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  unsigned long long id = 0;
  check_cuda(cudaStreamGetCaptureInfo(stream, &status, &id), "asking about a stream");
  return status == cudaStreamCaptureStatusNone ? 0 : id + 1;
}

Event create_event() {
  Event event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating a CUDA event");
  return event;
}

void destroy_event(Event event) noexcept { cudaEventDestroy(event); }

void record(Event event, Stream stream) {
  check_cuda(cudaEventRecord(event, stream), "recording a CUDA event");
}

void synchronize(Event event) { check_cuda(cudaEventSynchronize(event), "waiting for the GPU"); }

MemoryKind kind_of(const void* data) {
  cudaPointerAttributes attributes{};
  check_cuda(cudaPointerGetAttributes(&attributes, data), "asking where a buffer lies");
  switch (attributes.type) {
    case cudaMemoryTypeDevice:
      return MemoryKind::cuda;
    case cudaMemoryTypeManaged:
      return MemoryKind::managed;
    case cudaMemoryTypeHost:
      return MemoryKind::pinned;
    default:
      return MemoryKind::host;
  }
}

void* allocate(MemoryKind kind, std::size_t bytes) {
  free_deferred();
  void* block = nullptr;
  const cudaError_t status = kind == MemoryKind::cuda ? cudaMalloc(&block, bytes)
                             : kind == MemoryKind::managed
                                 ? cudaMallocManaged(&block, bytes)
                                 : cudaHostAlloc(&block, bytes, cudaHostAllocPortable);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check_cuda(status, concat("allocating ", bytes, " bytes in ", space_name(kind)));
  return block;
}

void free(MemoryKind kind, void* block) noexcept {
  DeferredFrees* deferred = DeferredFrees::of_this_thread();
  if (deferred && std::uncaught_exceptions() > 0) return deferred->add(kind, block);
  free_deferred();
  free_now(kind, block);
}

void zero(void* block, std::size_t bytes, Stream stream) {
  check_cuda(cudaMemsetAsync(block, 0, bytes, stream), "zeroing GPU memory");
}

void copy(void* to, const void* from, std::size_t bytes, Stream stream) {
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copying GPU memory");
}

}  // namespace gpu
}  // namespace sundog::detail::inline view
