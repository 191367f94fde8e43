sundog_add_test(collective_parts CPU half_test.cpp model_test.cpp)
