target_sources(sundog PRIVATE
  access.cpp arena.cpp board.cpp call.cpp channel.cpp describe.cpp gpu_channel.cpp heap.cpp
  host_channel.cpp meeting.cpp options.cpp pe.cpp peers.cpp remote.cpp run.cpp segment.cpp
  state.cpp stream_meeting.cpp team.cpp topology.cpp wait.cpp)

if(SUNDOG_HAS_MPI)
  target_sources(sundog PRIVATE mpi_network.cpp mpi_run.cpp mpi_start.cpp)
  target_link_libraries(sundog PUBLIC MPI::MPI_CXX)
else()
  target_sources(sundog PRIVATE no_mpi.cpp)
endif()

if(SUNDOG_HAS_CUDA)
  target_sources(sundog PRIVATE gpu.cpp kernels.cu watcher.cpp)
else()
  target_sources(sundog PRIVATE no_gpu.cpp)
endif()

target_sources(sundog PRIVATE no_nvshmem.cpp)
