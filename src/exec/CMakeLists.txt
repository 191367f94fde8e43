target_sources(sundog PRIVATE exact_sum.cpp gpu_tiling.cpp host_loop.cpp loop.cpp spaces.cpp)

if(SUNDOG_HAS_CUDA)
  target_sources(sundog PRIVATE gpu_launch.cpp)
endif()
