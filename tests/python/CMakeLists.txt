set(names arrays bits cache examples functions gpu pes solvers stages torch)
if(SUNDOG_HAS_NETCDF AND SUNDOG_HAS_ZIP)
  list(APPEND names files)
endif()
foreach(name IN LISTS names)
  sundog_add_pytest(python_${name} test_${name}.py PYTHON ${SUNDOG_PYTHON} ENVIRONMENT
    PYTHONPATH=${PROJECT_BINARY_DIR}/python SUNDOG_CACHE=${CMAKE_CURRENT_BINARY_DIR}/kernels)
endforeach()
# Beside a GPU these take longest, so they start first.
set_tests_properties(python_gpu python_torch PROPERTIES COST 200)
