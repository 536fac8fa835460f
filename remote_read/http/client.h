#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "remote_read/client_config.h"
#include "remote_read/http/connection.h"
#include "remote_read/http/deadline.h"
#include "remote_read/http/message.h"
#include "remote_read/http/tls.h"
#include "remote_read/http/url.h"

namespace foresail {

// Reads a reply of 200. It is called again, and must start afresh, if the reply is cut short and asked for again.
using ReplyHandler = std::function<void(const Reply&)>;

// Talks to one server over a pool of connections, and retries failures that may pass. Thread-safe.
class HttpClient {
 public:
  // Uses no network. Throws InputError.
  HttpClient(Url url, const TlsConfig& tls);

  // Throws ReadError, or InputError if the TLS files have gone bad.
  void Send(const Request& request, const Deadline& deadline, const ReplyHandler& handle);

  const Url& url() const { return url_; }

  // How far our clock was behind the date of the last reply. It errs low, by the time that the reply took.
  Duration clock_behind() const { return clock_behind_; }

 private:
  struct Pooled {
    std::unique_ptr<Connection> connection;
    std::shared_ptr<const TlsContext> tls;
    Deadline::Clock::time_point idle_since;
  };

  void HeedRetryAfter(const Deadline& deadline) const;
  void SendOnce(const Request& request, const Deadline& deadline, const ReplyHandler& handle);
  std::unique_ptr<Connection> TakeIdle(const TlsContext* tls);
  void Keep(std::unique_ptr<Connection> connection, std::shared_ptr<const TlsContext> tls);

  const Url url_;
  TlsLoader tls_;
  std::atomic<Duration> clock_behind_{};
  std::atomic<Deadline::Clock::time_point> quiet_until_{};
  std::mutex mutex_;
  std::vector<Pooled> idle_;
};

}  // namespace foresail
