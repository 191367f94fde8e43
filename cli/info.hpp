#pragma once

#include "cli/device.hpp"

namespace sundog::cli {

struct InfoArguments {
  int pes = 0;
  Device device = Device::automatic;
  bool json = false;
};

/// `sundog info`: starts the PEs, and prints where they run and how they reach one another.
void run_info(const InfoArguments& arguments);

}  // namespace sundog::cli
