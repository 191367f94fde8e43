sundog_add_test(pe CPU team_test.cpp BOTH channel_test.cpp)
sundog_test_routes(pe)
