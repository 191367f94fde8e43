sundog_add_test(collective_parts CPU half_test.cpp model_test.cpp schedule_test.cpp)

# These launch no kernels of their own, so the host compiler builds them for the GPU too.
set(any_space algorithms_test.cpp arithmetic_test.cpp mismatch_test.cpp)
sundog_add_test(collective CPU ${any_space} host_test.cpp GPU ${any_space} stream_test.cpp)
sundog_test_routes(collective FILTER -Buffers.MayBeLongerThanAnIntCounts)
