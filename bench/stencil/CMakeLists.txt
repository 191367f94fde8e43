target_sources(sundog_bench PRIVATE stencil.cpp)
if(SUNDOG_HAS_CUDA)
  target_sources(sundog_bench PRIVATE gpu.cu)
endif()
