#include <algorithm>

#include "grid/exchange.hpp"
#include "grid/host_copies.hpp"

namespace sundog::detail {
namespace {

class HostExchange final : public Exchange {
 public:
  HostExchange(Traffic traffic, Channels channels)
      : Exchange(std::move(traffic), std::move(channels)),
        buffers_(std::max({traffic_.sends.size(), traffic_.receives.size(), std::size_t{1}})) {
    // Short messages leave one by one, as early as they can. Long columns are packed together.
    Batch together;
    for (std::size_t i = 0; i < traffic_.sends.size(); ++i) {
      const std::vector<Copy>& copies = traffic_.sends[i].copies;
      const bool alone = std::ranges::none_of(copies, HostCopyList::is_long_column);
      Batch& batch = alone ? batches_.emplace_back() : together;
      batch.messages.push_back(i);
      for (const Copy& copy : copies) batch.packs.add(copy, i);
    }
    together.packs.sort();
    if (!together.messages.empty()) batches_.push_back(std::move(together));
    for (const Copy& copy : traffic_.local) local_.add(copy);
    for (std::size_t i = 0; i < traffic_.receives.size(); ++i) {
      for (const Copy& copy : traffic_.receives[i].copies) unpacks_.add(copy, i);
    }
    local_.sort();
    unpacks_.sort();
  }

  void start() override {
    send();
    local_.run(buffers_);
  }

  void finish() override {
    receive([&] { unpacks_.run(buffers_); });
  }

  void combine(CellOp op) override {
    send();
    for (const Copy& copy : traffic_.local) combine_cells(copy, nullptr, op);
    receive([&] {
      for (std::size_t i = 0; i < traffic_.receives.size(); ++i) {
        for (const Copy& copy : traffic_.receives[i].copies) combine_cells(copy, buffers_[i], op);
      }
    });
  }

 private:
  struct Batch {
    std::vector<std::size_t> messages;
    HostCopyList packs;
  };

  void send() {
    for (const Batch& batch : batches_) {
      for (const std::size_t i : batch.messages) buffers_[i] = channels_.senders[i].begin();
      batch.packs.run(buffers_);
      for (const std::size_t i : batch.messages) channels_.senders[i].commit();
    }
  }

  /// Takes in all messages before it unpacks any, so that no sender waits for this PE's unpacking.
  template <class Unpack>
  void receive(const Unpack& unpack) {
    for (std::size_t i = 0; i < channels_.receivers.size(); ++i) {
      buffers_[i] = const_cast<std::byte*>(channels_.receivers[i].wait());
    }
    flush_sends();
    unpack();
    for (Receiver& receiver : channels_.receivers) receiver.release();
  }

  std::vector<Batch> batches_;
  HostCopyList local_;
  HostCopyList unpacks_;
  std::vector<std::byte*> buffers_;  ///< of the messages in hand
};

}  // namespace

std::unique_ptr<Exchange> make_host_exchange(Traffic traffic, Channels channels) {
  return std::make_unique<HostExchange>(std::move(traffic), std::move(channels));
}

}  // namespace sundog::detail
