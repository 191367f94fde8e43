sundog_add_test(solver UNOPTIMISED CPU memory_test.cpp BOTH columns_test.cpp multigrid_test.cpp)
sundog_test_routes(solver)
