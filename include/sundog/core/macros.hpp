#pragma once

#include <sundog/core/config.hpp>

#ifdef __CUDACC__
/// Marks a function that loops and stencils may call, on the host or on a GPU.
#define SUNDOG_FUNCTION __host__ __device__
/// Starts a loop body that captures by value and runs on the host or on a GPU.
#define SUNDOG_LAMBDA [=] __host__ __device__
#else
#define SUNDOG_FUNCTION
#define SUNDOG_LAMBDA [=]
#endif

/// SUNDOG_FUNCTION for small functions that must melt into their caller's loop.
#define SUNDOG_INLINE SUNDOG_FUNCTION __attribute__((always_inline)) inline

#ifndef SUNDOG_CHECKED
/// 1 in a build that checks element bounds and memory spaces.
#define SUNDOG_CHECKED 0
#endif

#ifndef SUNDOG_DEFAULT_CUDA
/// 1 in a program that links sundog::cuda.
#define SUNDOG_DEFAULT_CUDA 0
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SUNDOG_DETAIL_SANITIZED 1
#else
#define SUNDOG_DETAIL_SANITIZED 0
#endif
