#pragma once

#include <sundog/pe/pe.hpp>
#include <sundog/pe/symmetric.hpp>
#include <sundog/pe/team.hpp>

#ifdef __CUDACC__
#include <sundog/pe/device.hpp>
#endif
