#include "remote_read/http/connection.h"

#include <boost/beast/core/flat_static_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <fmt/format.h>

#include <array>
#include <optional>
#include <sstream>

#include "remote_read/http/transport.h"

namespace foresail {
namespace {

namespace http = boost::beast::http;
using enum ReadError::Kind;

constexpr std::size_t kBufferBytes = 64 << 10;  // Also the limit on a reply's header.
constexpr std::uint64_t kMaxBodyBytes = 1 << 30;

std::string Serialize(const Url& url, const Request& request) {
  const std::string target = url.path + request.path;
  http::request<http::string_body> message(request.body.empty() ? http::verb::get : http::verb::post,
                                           target.empty() ? "/" : target, 11, request.body);
  message.set(http::field::host, url.authority);
  for (const auto& [name, value] : request.headers) message.insert(name, value);
  if (message.count(http::field::user_agent) == 0) message.set(http::field::user_agent, "foresail");
  message.prepare_payload();
  std::ostringstream bytes;
  bytes << message;
  return std::move(bytes).str();
}

}  // namespace

class Connection::Exchange {
 public:
  Exchange(const Url& url, const TlsContext* tls, const Deadline& deadline) : transport_(url, tls, deadline) {}

  void Write(std::string_view bytes, const Deadline& deadline) {
    parser_.reset();
    while (!bytes.empty()) bytes.remove_prefix(transport_.WriteSome(bytes, deadline));
  }

  const http::response_header<>& ReadHeader(const Deadline& deadline) {
    do {
      parser_.emplace();
      parser_->header_limit(kBufferBytes);
      parser_->body_limit(kMaxBodyBytes);
      while (!parser_->is_header_done()) Advance(deadline);
    } while (parser_->get().result_int() / 100 == 1);
    parser_->eager(true);
    return parser_->get();
  }

  std::string_view ReadBody(const Deadline& deadline) try {
    auto& room = parser_->get().body();
    room.data = piece_.data();
    room.size = piece_.size();
    while (room.size == piece_.size() && !parser_->is_done()) Advance(deadline);
    return {piece_.data(), piece_.size() - room.size};
  } catch (const PassingError&) {
    throw PassingError(kBrokenReply, "the reply was cut short; check the server's log and any proxy's time limits");
  }

  bool reusable() const { return parser_ && parser_->is_done() && parser_->keep_alive() && input_.size() == 0; }

 private:
  // Parses some of the input, or else waits for more.
  void Advance(const Deadline& deadline) {
    boost::system::error_code error;
    const std::size_t parsed = input_.size() == 0 ? 0 : parser_->put(input_.data(), error);
    input_.consume(parsed);
    if (error == http::error::body_limit) {
      throw ReadError(kTooLarge,
                      fmt::format("the reply is over the limit of {} MiB; select fewer series", kMaxBodyBytes >> 20));
    }
    const bool malformed = error && error != http::error::need_more && error != http::error::need_buffer;
    if (malformed || input_.size() == input_.max_size()) {
      throw ReadError(kBrokenReply, fmt::format("the reply is not valid HTTP: {}; check the scheme and port in url",
                                                malformed ? error.message() : "a header is too long"));
    }
    if (parsed == 0) Receive(deadline);
  }

  void Receive(const Deadline& deadline) {
    const auto room = input_.prepare(input_.max_size() - input_.size());
    const std::size_t received = transport_.ReadSome({static_cast<char*>(room.data()), room.size()}, deadline);
    input_.commit(received);
    if (received > 0) return;
    if (!parser_->is_header_done() || !parser_->need_eof()) {
      throw PassingError(kUnreachable, "the connection was closed with no answer; check the server and any proxy");
    }
    boost::system::error_code cannot_fail;
    parser_->put_eof(cannot_fail);
  }

  Transport transport_;
  boost::beast::flat_static_buffer<kBufferBytes> input_;
  std::array<char, kBufferBytes> piece_{};
  std::optional<http::response_parser<http::buffer_body>> parser_;
};

Connection::Connection(const Url& url, const TlsContext* tls, const Deadline& deadline)
    : url_(url), exchange_(std::make_unique<Exchange>(url, tls, deadline)) {}

Connection::~Connection() = default;

Reply Connection::Send(const Request& request, const Deadline& deadline) {
  exchange_->Write(Serialize(url_, request), deadline);
  const auto& header = exchange_->ReadHeader(deadline);
  return {.status = static_cast<int>(header.result_int()),
          .content_type = header[http::field::content_type],
          .location = header[http::field::location],
          .date = header[http::field::date],
          .retry_after = header[http::field::retry_after],
          .body = [this, &deadline] { return exchange_->ReadBody(deadline); }};
}

bool Connection::reusable() const { return exchange_->reusable(); }

}  // namespace foresail
