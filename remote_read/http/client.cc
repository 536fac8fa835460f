#include "remote_read/http/client.h"

#include <optional>
#include <random>

namespace foresail {
namespace {

using namespace std::chrono_literals;

constexpr int kAttempts = 3;
constexpr Duration kFirstPause = 100ms;
constexpr Duration kLongestRetryAfter = 5min;  // One odd header must not blind us for longer.
constexpr std::size_t kMaxIdleConnections = 16;
constexpr Duration kMaxIdleTime = 90s;  // Later, a NAT may have forgotten the connection without telling either end.

// Not 500, which is Prometheus's answer to some bad requests.
bool MayPass(int status) { return status == 408 || status == 429 || (status >= 502 && status <= 504); }

// Spread out, so that rules which failed together do not come back together.
Duration PauseAfter(int attempt) {
  thread_local std::minstd_rand random(std::random_device{}());
  const Duration::rep longest = kFirstPause.count() << (2 * (attempt - 1));
  return Duration{std::uniform_int_distribution(longest / 2, longest)(random)};
}

}  // namespace

HttpClient::HttpClient(Url url, const TlsConfig& tls) : url_(std::move(url)), tls_(tls) {
  if (tls != TlsConfig{}) tls_.Current();
}

void HttpClient::Send(const Request& request, const Deadline& deadline, const ReplyHandler& handle) {
  for (int attempt = 1;; ++attempt) {
    deadline.Check();
    HeedRetryAfter(deadline);
    const Duration pause = PauseAfter(attempt);
    const auto is_last = [&] {
      return attempt == kAttempts ||
             std::max(Deadline::Clock::now(), quiet_until_.load()) + 2 * pause > deadline.time();
    };
    try {
      return SendOnce(request, deadline, handle);
    } catch (const PassingError&) {
      if (is_last()) throw;
    } catch (const StatusError& error) {
      if (!MayPass(error.status()) || is_last()) throw;
    }
    deadline.Sleep(pause);
  }
}

// The request is to the whole client, so it holds back every rule's reads.
void HttpClient::HeedRetryAfter(const Deadline& deadline) const {
  const auto until = quiet_until_.load();
  const auto left = std::chrono::ceil<Duration>(until - Deadline::Clock::now());
  if (left <= 0s) return;
  if (until < deadline.time()) return deadline.Sleep(left);
  throw ReadError(ReadError::Kind::kRejected,
                  "it has asked by Retry-After to be left alone for now; check its load and rate limits");
}

void HttpClient::SendOnce(const Request& request, const Deadline& deadline, const ReplyHandler& handle) {
  const std::shared_ptr<const TlsContext> tls = url_.tls ? tls_.Current() : nullptr;
  std::unique_ptr<Connection> connection = TakeIdle(tls.get());
  Reply reply;
  try {
    if (connection) reply = connection->Send(request, deadline);
  } catch (const PassingError&) {
    connection.reset();  // The server closed it while it lay idle, which is no fault.
  }
  if (!connection) {
    connection = std::make_unique<Connection>(url_, tls.get(), deadline);
    reply = connection->Send(request, deadline);
  }

  if (const std::optional<Timestamp> date = DateOf(reply)) clock_behind_ = *date - WallClock();
  if (const Duration wait = std::min(RetryAfter(reply), kLongestRetryAfter); wait > 0s && MayPass(reply.status)) {
    quiet_until_ = Deadline::Clock::now() + wait;
  }
  std::optional<StatusError> error;
  if (reply.status == 200) {
    handle(reply);
  } else {
    error = ErrorOf(reply, request.path.empty() ? "it" : request.path);
  }
  if (connection->reusable()) Keep(std::move(connection), tls);
  if (error) throw StatusError(*error);
}

std::unique_ptr<Connection> HttpClient::TakeIdle(const TlsContext* tls) {
  const auto oldest = Deadline::Clock::now() - kMaxIdleTime;
  const std::lock_guard lock(mutex_);
  std::erase_if(idle_, [&](const Pooled& pooled) { return pooled.tls.get() != tls || pooled.idle_since < oldest; });
  if (idle_.empty()) return nullptr;
  std::unique_ptr<Connection> connection = std::move(idle_.back().connection);
  idle_.pop_back();
  return connection;
}

void HttpClient::Keep(std::unique_ptr<Connection> connection, std::shared_ptr<const TlsContext> tls) {
  const std::lock_guard lock(mutex_);
  if (idle_.size() < kMaxIdleConnections) {
    idle_.push_back({std::move(connection), std::move(tls), Deadline::Clock::now()});
  }
}

}  // namespace foresail
