#pragma once

namespace sundog::cli {

enum class Device { automatic, cpu, gpu };

/// Settles --device. Asking for a GPU where there is none is an InputError.
bool uses_gpu(Device device);

}  // namespace sundog::cli
