add_library(sundog_test_routes STATIC ${CMAKE_CURRENT_LIST_DIR}/routes.cpp)
target_link_libraries(sundog_test_routes PUBLIC sundog::sundog)
target_include_directories(sundog_test_routes
  PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
sundog_warnings(sundog_test_routes)

# Open MPI needs leave to run as root and to start more processes than there are cores. MPICH
# ignores these.
set(SUNDOG_MPI_ENVIRONMENT
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  CACHE INTERNAL "")

# sundog_add_mpi_test(<name> <processes> <target> [ARGS <argument>...] [ENVIRONMENT <a=b>...])
#
# Registers a run of a program under mpirun, in a build with MPI.
function(sundog_add_mpi_test name processes target)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "ARGS;ENVIRONMENT")
  if(NOT SUNDOG_HAS_MPI)
    return()
  endif()
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${processes}
           ${MPIEXEC_PREFLAGS} $<TARGET_FILE:${target}> ${arg_ARGS})
  # MPI libraries leak by design.
  set(environment ${SUNDOG_MPI_ENVIRONMENT} ASAN_OPTIONS=detect_leaks=0 ${arg_ENVIRONMENT})
  set_tests_properties(${name} PROPERTIES
    TIMEOUT 300 LABELS mpi PROCESSORS ${processes} ENVIRONMENT "${environment}")
endfunction()

# sundog_test_routes(<name> [PROCESSES <count>] [FILTER <GoogleTest filter>])
#
# Runs the programs of sundog_add_test(<name>), which already run on threads, on the other routes:
# as processes (4 unless given), and as pretend nodes of two PEs and of one.
function(sundog_test_routes name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PROCESSES;FILTER" "")
  if(NOT arg_PROCESSES)
    set(arg_PROCESSES 4)
  endif()
  set(flags --gtest_brief=1)
  if(arg_FILTER)
    list(APPEND flags --gtest_filter=${arg_FILTER})
  endif()
  foreach(test ${name} ${name}_gpu)
    if(NOT TARGET ${test}_test OR NOT SUNDOG_HAS_MPI)
      continue()
    endif()
    sundog_add_mpi_test(${test}_processes ${arg_PROCESSES} ${test}_test ARGS ${flags})
    sundog_add_mpi_test(${test}_nodes ${arg_PROCESSES} ${test}_test ARGS ${flags}
                        ENVIRONMENT SUNDOG_PES_PER_NODE=2)
    sundog_add_mpi_test(${test}_all_remote ${arg_PROCESSES} ${test}_test ARGS ${flags}
                        ENVIRONMENT SUNDOG_PES_PER_NODE=1)
    if(test STREQUAL ${name}_gpu)
      set_tests_properties(${test}_processes ${test}_nodes ${test}_all_remote PROPERTIES
        SKIP_RETURN_CODE 77 LABELS "gpu;mpi")
    endif()
  endforeach()
endfunction()
