#include "grid/exchange.hpp"
#include "grid/host_copies.hpp"

namespace sundog::detail {
namespace {

using Copies = std::vector<HostCopy>;

Copies prepare(const std::vector<Copy>& copies) { return Copies(copies.begin(), copies.end()); }

std::vector<Copies> prepare(const std::vector<Message>& messages) {
  std::vector<Copies> prepared;
  prepared.reserve(messages.size());
  for (const Message& message : messages) prepared.push_back(prepare(message.copies));
  return prepared;
}

class HostExchange final : public Exchange {
 public:
  HostExchange(Traffic traffic, Channels channels)
      : Exchange(std::move(traffic), std::move(channels)),
        packs_(prepare(traffic_.sends)),
        unpacks_(prepare(traffic_.receives)),
        local_(prepare(traffic_.local)) {}

  void start() override {
    send();
    for (const HostCopy& copy : local_) copy.run(nullptr);
  }

  void finish() override {
    receive([](const HostCopy& copy, std::byte* message) { copy.run(message); });
  }

  void combine(CellOp op) override {
    send();
    for (const HostCopy& copy : local_) copy.combine(nullptr, op);
    receive([op](const HostCopy& copy, std::byte* message) { copy.combine(message, op); });
  }

 private:
  void send() {
    for (std::size_t i = 0; i < packs_.size(); ++i) {
      std::byte* message = channels_.senders[i].begin();
      for (const HostCopy& copy : packs_[i]) copy.run(message);
      channels_.senders[i].commit();
    }
  }

  template <class Unpack>
  void receive(const Unpack& unpack) {
    for (std::size_t i = 0; i < unpacks_.size(); ++i) {
      auto* message = const_cast<std::byte*>(channels_.receivers[i].wait());
      for (const HostCopy& copy : unpacks_[i]) unpack(copy, message);
      channels_.receivers[i].release();
    }
    flush_sends();
  }

  std::vector<Copies> packs_;
  std::vector<Copies> unpacks_;
  Copies local_;
};

}  // namespace

std::unique_ptr<Exchange> make_host_exchange(Traffic traffic, Channels channels) {
  return std::make_unique<HostExchange>(std::move(traffic), std::move(channels));
}

}  // namespace sundog::detail
