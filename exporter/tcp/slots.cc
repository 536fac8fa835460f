#include "exporter/tcp/slots.h"

#include <algorithm>

namespace foresail {
namespace {

// Longer than a round trip, so that in a burst ordinary clients do not push each other out.
constexpr std::chrono::milliseconds kSlowAfter(500);

}  // namespace

bool Slots::Take(const std::shared_ptr<TcpClient>& client) {
  std::erase_if(holders_, [](const auto& holder) { return holder.expired() || !holder.lock()->socket().is_open(); });
  if (holders_.size() >= count_ && !DropSlowest()) return false;
  holders_.push_back(client);
  return true;
}

void Slots::Release(const TcpClient& client) {
  std::erase_if(holders_, [&](const auto& holder) { return holder.lock().get() == &client; });
}

bool Slots::DropSlowest() {
  const auto awaited_since = [](const std::weak_ptr<TcpClient>& holder) { return holder.lock()->awaited_since(); };
  const auto slowest = std::ranges::min_element(holders_, {}, awaited_since);
  if (slowest == holders_.end() || awaited_since(*slowest) > TcpClient::Clock::now() - kSlowAfter) return false;
  slowest->lock()->Drop();
  holders_.erase(slowest);
  return true;
}

}  // namespace foresail
