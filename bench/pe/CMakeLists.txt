target_sources(sundog_bench PRIVATE gpu.cpp host.cpp pe.cpp)

if(NOT SUNDOG_HAS_NVSHMEM)
  target_sources(sundog_bench PRIVATE no_nvshmem.cpp)
  return()
endif()

target_sources(sundog_bench PRIVATE nvshmem.cpp)
set_source_files_properties(nvshmem.cpp TARGET_DIRECTORY sundog_bench PROPERTIES
  COMPILE_OPTIONS "-isystem;${SUNDOG_NVSHMEM_INCLUDE}" INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/src)

add_executable(sundog_bench_kernels EXCLUDE_FROM_ALL in_kernel.cu)
target_link_libraries(sundog_bench_kernels PRIVATE sundog_bench sundog::cuda)
target_include_directories(sundog_bench_kernels PRIVATE ${PROJECT_SOURCE_DIR}/src)
sundog_use_remote_kernels(sundog_bench_kernels)
sundog_warnings(sundog_bench_kernels)
