#pragma once

#include <memory>
#include <vector>

#include "exporter/tcp/client.h"

namespace foresail {

// Limits how many clients have something at once, in a way that slow clients cannot use to keep others out. A client
// holds its slot until it is released, dropped or destroyed. Not thread-safe.
class Slots {
 public:
  explicit Slots(int count) : count_(count) {}

  // If none is free, drops the holder that has kept the server waiting longest. False if no holder is slow.
  [[nodiscard]] bool Take(const std::shared_ptr<TcpClient>& client);
  void Release(const TcpClient& client);

 private:
  bool DropSlowest();

  std::size_t count_;
  std::vector<std::weak_ptr<TcpClient>> holders_;
};

}  // namespace foresail
