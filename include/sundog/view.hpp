#pragma once

#include <sundog/core.hpp>
#include <sundog/view/mdspan.hpp>
#include <sundog/view/mirror.hpp>
#include <sundog/view/subview.hpp>
#include <sundog/view/view.hpp>
