sundog_add_test(core CPU core_test.cpp)
