#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "remote_read/source.h"
#include "remote_read/wire/byte_stream.h"

namespace foresail {

using Headers = std::vector<std::pair<std::string, std::string>>;

// A POST if it has a body, and otherwise a GET. It must be safe to send twice.
struct Request {
  std::string path;  // Under the client's URL.
  Headers headers;
  std::string body;
};

inline constexpr const char* kFormContentType = "application/x-www-form-urlencoded";

struct Reply {
  int status = 0;
  std::string content_type;
  std::string location;
  std::string date;
  std::string retry_after;
  ByteStream body;
};

// A failure that another try may not meet.
class PassingError : public ReadError {
 public:
  using ReadError::ReadError;
};

// The server answered, but not with 200.
class StatusError : public ReadError {
 public:
  StatusError(int status, const std::string& message)
      : ReadError(status == 401 || status == 403 ? Kind::kUnauthorized : Kind::kRejected, message,
                  status == 400 || status == 422),
        status_(status) {}
  int status() const { return status_; }

  // VictoriaMetrics answers 400 for a route that it lacks, and a gateway that lets only queries through, 403.
  bool IsNoSuchRoute() const {
    return status_ == 400 || (status_ >= 403 && status_ <= 405) || status_ == 415 || status_ == 501;
  }

 private:
  int status_;
};

// When the server says that it wrote the reply, to the second.
std::optional<Timestamp> DateOf(const Reply& reply);

// How long it asks to be left alone. Zero if it does not.
Duration RetryAfter(const Reply& reply);

// Reads the start of the body for the server's own explanation.
StatusError ErrorOf(const Reply& reply, std::string_view path);

}  // namespace foresail
