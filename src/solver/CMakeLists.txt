target_sources(sundog PRIVATE
  along_axes.cpp axes.cpp conjugate_gradients.cpp equation.cpp host_lines.cpp host_operations.cpp
  levels.cpp multigrid.cpp transfer.cpp tridiagonal.cpp v_cycles.cpp)
if(SUNDOG_HAS_CUDA)
  target_sources(sundog PRIVATE gpu.cu)
else()
  target_sources(sundog PRIVATE no_gpu.cpp)
endif()
