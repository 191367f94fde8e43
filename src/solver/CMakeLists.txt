target_sources(sundog PRIVATE
  along_axes.cpp host_lines.cpp transfer.cpp tridiagonal.cpp
  multigrid/axes.cpp multigrid/conjugate_gradients.cpp multigrid/equation.cpp
  multigrid/host_operations.cpp multigrid/levels.cpp multigrid/multigrid.cpp multigrid/v_cycles.cpp)
if(SUNDOG_HAS_CUDA)
  target_sources(sundog PRIVATE gpu.cu)
else()
  target_sources(sundog PRIVATE no_gpu.cpp)
endif()
