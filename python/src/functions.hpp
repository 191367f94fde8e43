#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <sundog/python/exports.hpp>
#include <sundog/stencil/detail/stencil_call.hpp>

#include "arrays.hpp"

namespace sundog::detail::python {

/// The kernels of a traced function, which are never unloaded.
struct Compiled {
  Kernels kernels;
  const HostExports* host = nullptr;  ///< null for a GPU
  std::vector<int> radii;
  bool corners = false;
  Sides<int> most_read;
  const void* other_gpu_kernel = nullptr;  ///< see GpuCode
};

/// A compiled function with the values of its parameters.
class Function {
 public:
  /// A parameter that follows an array of no axes.
  using Link = std::pair<std::size_t, Array>;

  /// Each parameter has 8 bytes. `code` must outlive this.
  Function(const Compiled& code, const nb::bytes& parameters, std::vector<Link> links);

  const Compiled& code() const { return *code_; }
  Kernels kernels() const;
  /// Reads the linked arrays again.
  void refresh();

 private:
  const Compiled* code_;
  std::vector<std::uint64_t> functor_;
  std::vector<Link> links_;
};

void bind_functions(nb::module_& module);

}  // namespace sundog::detail::python
