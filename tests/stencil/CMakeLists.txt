sundog_add_test(stencil
  CPU erased_call_test.cpp large_step_test.cpp misuse_test.cpp split_cells_test.cpp
  BOTH hazards_test.cpp iterate_test.cpp norms_test.cpp random_stencil_test.cpp systems_test.cpp)
sundog_test_routes(stencil)

sundog_add_test(stages CPU list_misuse_test.cpp
  BOTH large_list_test.cpp random_list_test.cpp stages_test.cpp)
sundog_test_routes(stages)

sundog_add_misuse_tests(stencil sundog
  "an update must return one value for each output"
  "an update must return one value for each output")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT SUNDOG_CHECKED)
  foreach(case RANGE 1 3)
    add_test(NAME stencil_vectorised_${case} COMMAND_EXPAND_LISTS
      COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -O2 -fopenmp -fopt-info-vec-optimized -DCASE=${case}
              "$<TARGET_PROPERTY:sundog,SUNDOG_GNU_FLAGS>"
              "-I$<JOIN:$<TARGET_PROPERTY:sundog,INTERFACE_INCLUDE_DIRECTORIES>,;-I>"
              -S -o /dev/null ${CMAKE_CURRENT_SOURCE_DIR}/vectorised.cpp)
    set_tests_properties(stencil_vectorised_${case} PROPERTIES
      PASS_REGULAR_EXPRESSION "loop vectorized using 64 byte vectors")
  endforeach()
endif()

# expect_log(<name> <program> <GoogleTest filter> <pattern>) looks at what SUNDOG_DEBUG=INFO prints.
function(expect_log name program filter pattern)
  add_test(NAME ${name} COMMAND ${program}_test --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT SUNDOG_DEBUG=INFO TIMEOUT 300
    PASS_REGULAR_EXPRESSION "${pattern}[^\n]* Gcell/s[^\n]*% of the bandwidth")
  if(program MATCHES _gpu)
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu)
  endif()
endfunction()

set(passed_along *.AnOutputThatIsPassedAlong* "passing an output along without a copy")
expect_log(stencil_log_forms stencil *.NineDoubles* "split in 9, [^\n]* widened")
expect_log(stencil_log_in_place stencil *.AreTakenInPlace "single steps in place")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)  # clang doesn't prove it, and copies the output
  expect_log(stencil_log_passed_along stencil ${passed_along})
endif()

# A pass that is planned for more steps than are taken has tiles too small for no gain.
add_test(NAME stages_log_one_step COMMAND stages_test --gtest_filter=LargeLists.OneStep)
set_tests_properties(stages_log_one_step PROPERTIES ENVIRONMENT SUNDOG_DEBUG=INFO TIMEOUT 300
  PASS_REGULAR_EXPRESSION "1 step per pass|runs alone" FAIL_REGULAR_EXPRESSION "steps per pass")

if(SUNDOG_HAS_CUDA)
  expect_log(stencil_gpu_log_staged stencil_gpu *.NineteenFloats* "staged in shared memory")
  expect_log(stencil_gpu_log_passed_along stencil_gpu ${passed_along})
  add_test(NAME stages_gpu_log_fused COMMAND stages_gpu_test --gtest_filter=LargeLists.Square)
  set_tests_properties(stages_gpu_log_fused PROPERTIES ENVIRONMENT SUNDOG_DEBUG=INFO TIMEOUT 300
    PASS_REGULAR_EXPRESSION "are fused, [0-9]+ steps per pass[^\n]* in shared memory"
    SKIP_RETURN_CODE 77 LABELS gpu)
  # The test allows 3 MiB.
  add_test(NAME stages_gpu_log_slabs COMMAND stages_gpu_test --gtest_filter=LargeLists.InLittleMemory)
  set_tests_properties(stages_gpu_log_slabs PROPERTIES ENVIRONMENT SUNDOG_DEBUG=INFO TIMEOUT 300
    PASS_REGULAR_EXPRESSION "in place by [0-9]+ slabs"
    FAIL_REGULAR_EXPRESSION "at a time\n|through ([4-9]|[0-9][0-9]+) MiB" SKIP_RETURN_CODE 77 LABELS gpu)
endif()

if(TARGET CUDA::nvrtc)
  sundog_add_test(stencil_nvrtc UNOPTIMISED CPU nvrtc_test.cpp)
  target_link_libraries(stencil_nvrtc_test PRIVATE CUDA::nvrtc)
  set(folders ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include ${CUDAToolkit_INCLUDE_DIRS})
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE libcudacxx)
  list(APPEND folders ${libcudacxx})
  list(TRANSFORM folders REPLACE ".+" "\"-I\\0\"")
  list(JOIN folders "," flags)
  target_compile_definitions(stencil_nvrtc_test PRIVATE "SUNDOG_INCLUDE_FLAGS=${flags}")
endif()
