target_sources(sundog_bench PRIVATE block.cpp halo.cpp mpi_peer.cpp)

if(SUNDOG_HAS_NVSHMEM)
  add_executable(sundog_bench_halo_nvshmem EXCLUDE_FROM_ALL nvshmem_peers.cu)
  target_link_libraries(sundog_bench_halo_nvshmem PRIVATE sundog_bench sundog::cuda)
  target_include_directories(sundog_bench_halo_nvshmem PRIVATE ${PROJECT_SOURCE_DIR}/src)
  sundog_use_remote_kernels(sundog_bench_halo_nvshmem)
  sundog_warnings(sundog_bench_halo_nvshmem)
endif()
