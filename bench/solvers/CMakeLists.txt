# add_solver_sources(<source>... [ON_CPU_ONLY <source>...] [HOST_OPTIONS <flag>...])
# Compiles each source for the CPU and, unless told not to, once more for the GPU.
function(add_solver_sources)
  cmake_parse_arguments(arg "" "" "ON_CPU_ONLY;HOST_OPTIONS" ${ARGN})
  set(all ${arg_UNPARSED_ARGUMENTS} ${arg_ON_CPU_ONLY})
  target_sources(sundog_bench PRIVATE ${all})
  set_source_files_properties(${all} TARGET_DIRECTORY sundog_bench
    PROPERTIES COMPILE_OPTIONS "${arg_HOST_OPTIONS}")
  if(SUNDOG_HAS_CUDA)
    foreach(source ${arg_UNPARSED_ARGUMENTS})
      cmake_path(REPLACE_EXTENSION source cu OUTPUT_VARIABLE for_gpu)
      file(CONFIGURE OUTPUT ${for_gpu} CONTENT "#include \"bench/solvers/${source}\"\n")
      target_sources(sundog_bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${for_gpu})
    endforeach()
  endif()
endfunction()

target_sources(sundog_bench PRIVATE python_peer.cpp solvers.cpp)
add_solver_sources(arrays.cpp cases.cpp timing.cpp)

# Sundog's side gets no flag that a user's program wouldn't.
add_solver_sources(
  programs/euler2d.cpp programs/fdtd2d.cpp programs/fdtd3d.cpp programs/heat2d.cpp
  programs/heat3d.cpp programs/lbm3d.cpp programs/rk4.cpp programs/wave3d.cpp
  ON_CPU_ONLY programs/hllc.cpp programs/porous.cpp programs/yee.cpp)

# The hand-written loops get every flag that helps them and changes no bit. Clang would warn of the
# baseline instruction set, in which some of them don't vectorise.
add_solver_sources(by_hand/euler.cpp by_hand/lattice.cpp by_hand/linear.cpp
  HOST_OPTIONS -O3 -fno-math-errno -fno-trapping-math $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>
    $<$<CXX_COMPILER_ID:GNU>:-fschedule-insns> $<$<CXX_COMPILER_ID:GNU>:-fsched-pressure>)

# The program finds the Python peers from its own path, in the build tree as when installed.
foreach(script array_steps.py devito_peer.py jax_peer.py main.py numba_peer.py problem.py
               sundog_peer.py torch_peer.py)
  configure_file(python/${script} ${PROJECT_BINARY_DIR}/share/sundog/peers/${script} COPYONLY)
endforeach()
if(SUNDOG_INSTALL)
  install(DIRECTORY python/ DESTINATION share/sundog/peers FILES_MATCHING PATTERN *.py)
endif()
