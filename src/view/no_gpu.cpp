#include <sundog/core/error.hpp>

#include "view/gpu.hpp"

namespace sundog::detail::inline view {
namespace {

[[noreturn]] void absent() { fail("no GPU can be used: Sundog was built without CUDA"); }

}  // namespace

void check_cuda(int, std::string_view) { absent(); }
int gpu_count() noexcept { return 0; }

namespace gpu {

int current_device() { absent(); }
std::optional<int> users_device() { return std::nullopt; }
void use_device(int) { absent(); }
void restore_device(int) noexcept {}
bool has_context() { return false; }
int multiprocessors(int) { absent(); }
int resident_threads(int) { absent(); }
int shared_bytes(int) { absent(); }
double memory_bandwidth(int) { absent(); }
std::int64_t free_bytes(int) { absent(); }
Stream create_stream() { absent(); }
void destroy_stream(Stream) noexcept {}
void synchronize(Stream) { absent(); }
unsigned long long capture_id(Stream) { absent(); }
Event create_event() { absent(); }
void destroy_event(Event) noexcept {}
void record(Event, Stream) { absent(); }
void synchronize(Event) { absent(); }
MemoryKind kind_of(const void*) { absent(); }
void* allocate(MemoryKind, std::size_t) { absent(); }
void free(MemoryKind, void*) noexcept {}
void zero(void*, std::size_t, Stream) { absent(); }
void copy(void*, const void*, std::size_t, Stream) { absent(); }
void copy(const CopyPlan&, Stream) { absent(); }

}  // namespace gpu
}  // namespace sundog::detail::inline view
