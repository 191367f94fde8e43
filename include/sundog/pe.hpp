#pragma once

#include <sundog/pe/pe.hpp>
#include <sundog/pe/symmetric.hpp>
#include <sundog/pe/team.hpp>
