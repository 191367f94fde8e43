#include "functions.hpp"

#include <dlfcn.h>

#include <cstring>

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <sundog/core/detail/processor.hpp>

#include "gpu.hpp"

namespace sundog::detail::python {
namespace {

/// The trace has shown which outputs are `passed_along`, so no compiler need prove it.
Compiled load_for_host(const std::string& path,
                       const std::vector<std::pair<int, int>>& passed_along) {
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  const auto* exports =
      static_cast<const HostExports*>(library ? dlsym(library, "sundog_exports") : nullptr);
  if (exports == nullptr) fail("can't load a compiled function: ", dlerror());
  Compiled code{{.host = exports->kernels}, exports};
  OutputAliases& candidates = code.kernels.candidates;
  for (const auto& [output, state] : passed_along) {
    if (candidates.count < OutputAliases::most)
      candidates.list[candidates.count++] = {output, state};
  }
  code.kernels.host.find_passed_along = [](const void*, const HostSweep&) { return ~0U; };
  return code;
}

}  // namespace

Function::Function(const Compiled& code, const nb::bytes& parameters, std::vector<Link> links)
    : code_(&code),
      functor_(parameters.size() / sizeof(std::uint64_t) + 1),
      links_(std::move(links)) {
  std::memcpy(functor_.data(), parameters.c_str(), parameters.size());
  refresh();
}

Kernels Function::kernels() const {
  Kernels kernels = code_->kernels;
  kernels.functor = functor_.data();
  kernels.gpu.fused.functor_bytes = static_cast<int>(std::span(functor_).size_bytes());
  return kernels;
}

void Function::refresh() {
  for (const auto& [slot, array] : links_)
    std::memcpy(&functor_.at(slot), array.data(), array.itemsize());
}

void bind_functions(nb::module_& module) {
  module.attr("vectors") = has_avx512() ? "avx512" : has_avx2() ? "avx2" : "baseline";
  module.def("gpu_architecture", gpu_architecture);
  nb::class_<Compiled>(module, "Compiled")
      .def_static("for_host", load_for_host)
      .def_static("for_gpu",
                  [](const nb::bytes& cubin, const std::vector<std::string>& names) {
                    const auto [kernels, other] = load_gpu_kernels(cubin.c_str(), names);
                    return Compiled{.kernels = kernels, .other_gpu_kernel = other};
                  })
      .def("set_shape",
           [](Compiled& code, std::vector<int> radii, bool corners, int low, int high) {
             code.radii = std::move(radii);
             code.corners = corners;
             code.most_read = {low, high};
           });
  nb::class_<Function>(module, "Function")
      .def(nb::init<const Compiled&, const nb::bytes&, std::vector<Function::Link>>());
}

}  // namespace sundog::detail::python
