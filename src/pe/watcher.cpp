#include "pe/watcher.hpp"

#include <chrono>

#include "pe/wait.hpp"

namespace sundog::detail {

Watcher::Watcher(const PeState& pe, volatile WatchPage* page)
    : pe_(pe), page_(page), thread_([this] { watch(); }) {}

Watcher::~Watcher() {
  {
    const std::lock_guard lock(mutex_);
    ending_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

bool Watcher::rest() {
  std::unique_lock lock(mutex_);
  return !changed_.wait_for(lock, std::chrono::milliseconds(50), [this] { return ending_; });
}

void Watcher::watch() {
  using Clock = std::chrono::steady_clock;
  reporting_rank() = pe_.size() > 1 ? pe_.rank() : -1;
  const std::string call = "a kernel";
  std::uint32_t ticks = 0;
  std::uint32_t ends = 0;
  Clock::time_point start;
  std::map<int, Vigil> vigils;  // one for each peer that the present waits have named

  while (!pe_.failure()) {
    if (!rest()) return;
    const std::uint32_t ticks_before = std::exchange(ticks, +page_->ticks);
    const int peer = page_->awaited;
    const std::uint32_t ends_before = std::exchange(ends, +page_->ends);
    if (ends != ends_before) vigils.clear();
    if (ticks == ticks_before) continue;

    if (vigils.empty()) start = Clock::now();
    const Awaits what = peer == anyone ? Awaits::signal : Awaits::message;
    Vigil& vigil = vigils.try_emplace(peer, pe_, what, peer).first->second;
    const std::chrono::duration<double> waited = Clock::now() - start;
    if (const std::string reason = vigil.judge(call, waited.count()); !reason.empty()) {
      pe_.post_failure(
          Failure::of(pe_.rank(), false, Error(concat(call, " waited: ", reason)).what()));
    }
  }
  page_->cancelled = 1;
}

}  // namespace sundog::detail
