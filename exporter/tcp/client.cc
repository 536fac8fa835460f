#include "exporter/tcp/client.h"

namespace foresail {

void TcpClient::StartWaiting(Clock::duration patience) {
  awaited_since_ = Clock::now();
  deadline_.expires_after(patience);
  deadline_.async_wait([weak = weak_from_this()](boost::system::error_code) {
    // The error would not tell: a wait that has just run out can no longer be cancelled.
    const std::shared_ptr<TcpClient> client = weak.lock();
    if (client && client->deadline_.expiry() <= Clock::now()) client->Drop();
  });
}

void TcpClient::StopWaiting() {
  awaited_since_ = Clock::time_point::max();
  deadline_.expires_at(Clock::time_point::max());
}

void TcpClient::Drop() {
  boost::system::error_code ignored;
  socket_.close(ignored);
}

}  // namespace foresail
