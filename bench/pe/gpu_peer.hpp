#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <sundog/pe.hpp>

namespace sundog::bench::one_sided {

/// A library's calls on the PE's stream, over its own symmetric words and one flag.
class GpuLibrary {
 public:
  GpuLibrary() = default;
  GpuLibrary(const GpuLibrary&) = delete;
  GpuLibrary& operator=(const GpuLibrary&) = delete;
  virtual ~GpuLibrary() = default;

  virtual std::string name() const = 0;
  virtual View<std::uint64_t*, CudaSpace> words() const = 0;

  /// These copy from the word at `from` here to the word at `to` on PE `pe`.
  virtual void put(std::int64_t to, std::int64_t from, std::int64_t count, int pe) = 0;
  virtual void put_signal(std::int64_t to, std::int64_t from, std::uint64_t signal, int pe) = 0;

  virtual void wait(std::uint64_t signal) = 0;
  virtual void barrier() = 0;
};

/// Collective. Null unless NVSHMEM is built in, and the PEs are processes that it fully supports.
std::unique_ptr<GpuLibrary> nvshmem_library(Pe& pe, std::int64_t words);

}  // namespace sundog::bench::one_sided
