// What only the GPU does.

#include <cstdint>
#include <thread>
#include <vector>

#include "exec/spaces.hpp"

namespace sundog::test {

/// Keeps a stream busy until the host sets `go`, or for two seconds at most.
struct WaitForHost {
  SUNDOG_FUNCTION void operator()(int) const {
#ifdef __CUDA_ARCH__
    for (int nap = 0; nap < 2000 && atomic_load(&go()) == 0; ++nap) __nanosleep(1000000);
#endif
  }
  View<int, CudaPinnedSpace> go;
};

struct AddElement {
  SUNDOG_FUNCTION void operator()(int i, int& sum) const { sum += values(i); }
  View<const int*, CudaSpace> values;
};

TEST(Cuda, LoopsCopiesAndViewResultsDoNotWait) {
  const Cuda exec = Cuda::with_new_stream();
  const View<int, CudaPinnedSpace> go("go");
  const View<int, CudaPinnedSpace> copied("copied");
  const View<int*, CudaSpace> values("values", 1000);
  const View<int, CudaSpace> sum("sum");
  const auto enqueue = [&](int value) {
    parallel_for(exec, 1, WaitForHost{go});
    deep_copy(exec, values, value);
    parallel_reduce(exec, 1000, AddElement{values}, sum);
    deep_copy(exec, copied, sum);
  };
  go() = 1;
  enqueue(1);  // the first use loads kernels and allocates, which does wait
  exec.fence();
  go() = 0;
  enqueue(2);
  EXPECT_EQ(cudaStreamQuery(exec.stream()), cudaErrorNotReady);
  EXPECT_EQ(copied(), 1000);
  atomic_exchange(&go(), 1);
  exec.fence();
  EXPECT_EQ(copied(), 2000);
}

TEST(Cuda, EachThreadHasItsOwnNonBlockingStream) {
  const Read read{view_of<Cuda>(random_doubles(1000000))};
  const double expected = transform_reduce(1000000, Sum{}, read);
  const auto repeat = [&] {
    for (int round = 0; round < 100; ++round) {
      EXPECT_EQ(transform_reduce(1000000, Sum{}, read), expected);
    }
  };
  const cudaStream_t mine = Cuda{}.stream();
  std::thread other([&] {
    EXPECT_NE(Cuda{}.stream(), mine);
    repeat();
  });
  repeat();
  other.join();
  unsigned flags = 0;
  ASSERT_EQ(cudaStreamGetFlags(mine, &flags), cudaSuccess);
  EXPECT_EQ(flags, cudaStreamNonBlocking);
  EXPECT_EQ(Cuda(mine).stream(), mine);
}

struct MarkByte {
  SUNDOG_FUNCTION void operator()(int i, int j) const { bytes(i, j) = i == j ? 2 : 1; }
  View<std::uint8_t**> bytes;
};

struct ReadByte {
  SUNDOG_FUNCTION std::uint8_t operator()(std::int64_t i) const { return bytes[i]; }
  const std::uint8_t* bytes;
};

TEST(Cuda, LoopsPassTwoToThe32Points) {
  std::size_t free = 0;
  std::size_t total = 0;
  ASSERT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
  if (free < 6e9) GTEST_SKIP() << "too little GPU memory";
  const View<std::uint8_t**> bytes("bytes", 70000, 70000);
  parallel_for(Box<2>({0, 0}, {70000, 70000}), MarkByte{bytes});
  EXPECT_EQ(transform_reduce(bytes.size(), Sum{}, ReadByte{bytes.data()}), 4900070000);
  deep_copy(bytes, 3);
  EXPECT_EQ(transform_reduce(bytes.size(), ExactSum{}, ReadByte{bytes.data()}), 14700000000.0);
}

struct Increment {
  SUNDOG_FUNCTION void operator()(int i) const { values(i) += 1; }
  View<int*, CudaManagedSpace> values;
};

TEST(Cuda, ManagedMemoryIsItsOwnMirror) {
  const View<int*, CudaManagedSpace> values("values", 100);
  values(99) = 5;
  parallel_for(100, Increment{values});
  const auto mirror = create_mirror_view_and_copy(values);
  EXPECT_EQ(mirror.data(), values.data());
  EXPECT_EQ(mirror(99), 6);
}

View<int*, CudaSpace> outlives_main;  // NOLINT(bugprone-throwing-static-initialization)

TEST(Cuda, AViewMayOutliveMain) {
  outlives_main = View<int*, CudaSpace>("outlives main", 10);
  EXPECT_EQ(outlives_main.use_count(), 1);
}

}  // namespace sundog::test
