// The runtime's streams and events.

#include "gpus/stand_in/streams.hpp"

#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "gpus/stand_in/machine.hpp"
#include "gpus/stand_in/status.hpp"

// NOLINTBEGIN(readability-identifier-naming): CUDA names these two types.
struct CUstream_st {
  explicit CUstream_st(int its_gpu) : gpu(its_gpu), worker_([this] { work(); }) {}
  ~CUstream_st() {
    push({});
    worker_.join();
  }

  /// An empty task ends the stream's thread.
  void push(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    changed_.notify_one();
  }

  /// Becomes ready when the work that is on the stream now has been done.
  std::shared_future<void> mark() {
    const auto done = std::make_shared<std::promise<void>>();
    std::shared_future<void> future = done->get_future();
    is_idle() ? done->set_value() : push([done] { done->set_value(); });
    return future;
  }

  bool is_idle() {
    const std::lock_guard lock(mutex_);
    return tasks_.empty();
  }

  const int gpu;

 private:
  void work() {
    for (std::unique_lock lock(mutex_);; tasks_.pop_front()) {
      changed_.wait(lock, [this] { return !tasks_.empty(); });
      const std::function<void()>& task = tasks_.front();
      if (!task) return;
      lock.unlock();
      task();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  std::thread worker_;
};

struct CUevent_st {
  int gpu;
  std::shared_future<void> reached;  // empty until the event is first recorded
};
// NOLINTEND(readability-identifier-naming)

namespace sundog::test::stand_in {
namespace {

struct Streams {
  std::mutex mutex;
  std::set<CUstream_st*> all;
  std::map<int, CUstream_st*> null_of_gpu;
};

Streams& streams() {
  static auto* const streams = new Streams;  // the destructors of static objects still use streams
  return *streams;
}

CUstream_st& resolve(cudaStream_t stream) {
  const std::lock_guard lock(streams().mutex);
  if (stream == nullptr) {
    CUstream_st*& null = streams().null_of_gpu[current_gpu()];
    if (null == nullptr) streams().all.insert(null = new CUstream_st(current_gpu()));
    return *null;
  }
  if (!streams().all.contains(stream)) break_rule("a stream is used after it was destroyed");
  return *stream;
}

}  // namespace

int gpu_of(cudaStream_t stream) { return resolve(stream).gpu; }

void enqueue(cudaStream_t stream, std::function<void()> work) {
  resolve(stream).push(std::move(work));
}

void synchronize(int gpu) {
  std::vector<std::shared_future<void>> marks;
  {
    const std::lock_guard lock(streams().mutex);
    for (CUstream_st* stream : streams().all) {
      if (stream->gpu == gpu) marks.push_back(stream->mark());
    }
  }
  for (const auto& mark : marks) mark.wait();
}

}  // namespace sundog::test::stand_in

using namespace sundog::test::stand_in;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* pStream, unsigned /*flags*/) {
  const std::lock_guard lock(streams().mutex);
  streams().all.insert(*pStream = new CUstream_st(current_gpu()));
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  cudaStreamSynchronize(stream);
  const std::lock_guard lock(streams().mutex);
  streams().all.erase(stream);
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  resolve(stream).mark().wait();
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return resolve(stream).is_idle() ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  resolve(stream);
  *status = cudaStreamCaptureStatusNone;  // the stand-in has no graphs
  return cudaSuccess;
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream,
                                     cudaStreamCaptureStatus* captureStatus_out,
                                     unsigned long long* /*id*/, cudaGraph_t* /*graph*/,
                                     const cudaGraphNode_t** /*dependencies*/,
#if CUDART_VERSION >= 13000
                                     const cudaGraphEdgeData** /*edges*/,
#endif
                                     size_t* /*count*/) {
  return cudaStreamIsCapturing(stream, captureStatus_out);
}

cudaError_t cudaDeviceSynchronize() {
  synchronize(current_gpu());
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  *event = new CUevent_st{current_gpu(), {}};
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  if (event->gpu != gpu_of(stream)) return refuse(cudaErrorInvalidResourceHandle);
  event->reached = resolve(stream).mark();
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  if (event->reached.valid()) event->reached.wait();
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  if (event->reached.valid()) enqueue(stream, [reached = event->reached] { reached.wait(); });
  return cudaSuccess;
}
