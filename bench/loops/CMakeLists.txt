target_sources(sundog_bench PRIVATE loops.cpp openmp_peers.cpp reference.cpp table.cpp)
if(SUNDOG_HAS_CUDA)
  target_sources(sundog_bench PRIVATE cuda_peers.cu gpu.cu)
endif()

# A Kokkos for CUDA serves only if it was built with Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE:
# otherwise its compiler wrapper would have to link the whole tool.
find_package(Kokkos 4 QUIET COMPONENTS separable_compilation)
if(Kokkos_FOUND AND NOT Kokkos_ENABLE_CUDA)
  set(kokkos_language CXX)
elseif(Kokkos_FOUND AND SUNDOG_HAS_CUDA AND Kokkos_COMPILE_LANGUAGE STREQUAL "CUDA")
  set(kokkos_language CUDA)
else()
  target_sources(sundog_bench PRIVATE no_kokkos.cpp)
  return()
endif()

message(STATUS "Sundog: Kokkos ${Kokkos_VERSION} (${Kokkos_DEVICES}) is a peer in `bench loops`")
add_library(sundog_bench_kokkos STATIC kokkos_peers.cpp)
set_source_files_properties(kokkos_peers.cpp PROPERTIES LANGUAGE ${kokkos_language})
target_include_directories(sundog_bench_kokkos PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(sundog_bench_kokkos PRIVATE sundog::sundog Kokkos::kokkos)
if(kokkos_language STREQUAL "CXX" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(sundog_bench_kokkos PRIVATE -mavx2 -mfma)  # the width of Sundog's loops
endif()
target_link_libraries(sundog_bench PRIVATE sundog_bench_kokkos)
