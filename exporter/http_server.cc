#include "exporter/http_server.h"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <netinet/tcp.h>
#include <spdlog/spdlog.h>

#include <array>
#include <thread>

#include "exporter/tcp/acceptor.h"
#include "io/address.h"
#include "series/error.h"

namespace foresail {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::size_t kLargestHead = 16 << 10;
constexpr std::size_t kLargestBody = 1 << 20;
constexpr int kAnswerPiece = 64 << 10;
// For the whole request, then for each piece of the answer, and then for the client to hang up.
constexpr std::chrono::seconds kPatience(5);

// A request and its answer. One thread at a time owns it.
struct Exchange {
  explicit Exchange(std::shared_ptr<TcpClient> accepted) : client(std::move(accepted)) {
    parser.header_limit(kLargestHead);
    parser.body_limit(kLargestBody);
  }

  std::shared_ptr<TcpClient> client;
  boost::beast::flat_buffer unparsed{kLargestHead};
  http::request_parser<http::string_body> parser;
  std::string path;
  Body answer;          // What is left of it, head and all,
  std::string sending;  // beside this.
};

void SetAnswer(Exchange& exchange, WebResponse response) {
  const auto& request = exchange.parser.get();
  exchange.answer = Encode(response, request[http::field::accept_encoding]);
  if (request.method() != http::verb::head) exchange.answer.Splice(std::move(response.body));
}

void Answer(Exchange& exchange, const WebRequest& request, const HttpServer::Handler& handler) try {
  SetAnswer(exchange, handler(request));
} catch (const std::exception& error) {
  spdlog::error("a request failed: {}", error.what());
  SetAnswer(exchange, {500, "The request failed; the log says why.\n"});
}

WebResponse RefusalOfUnreadable(error_code error) {
  if (error == http::error::body_limit) return {413, "The request is over the limit of 1 MiB.\n"};
  if (error == http::error::header_limit) return {400, "The request's headers are over the limit of 16 KiB.\n"};
  return {400, "The request is not valid HTTP.\n"};
}

void SendPromptly(tcp::socket& socket) {
  error_code ignored;
  socket.set_option(tcp::no_delay(true), ignored);
  // Otherwise the kernel takes megabytes at once, and a steady reader seems to stall until much of that has gone.
  setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &kAnswerPiece, sizeof kAnswerPiece);
}

void DiscardInput(const std::shared_ptr<TcpClient>& client, const std::shared_ptr<std::array<char, 4096>>& block) {
  client->socket().async_read_some(asio::buffer(*block), [client, block](error_code error, std::size_t) {
    if (!error) DiscardInput(client, block);
  });
}

// Closing with input unread would reset the connection, and the client might lose the answer.
void HangUp(const std::shared_ptr<TcpClient>& client) {
  error_code ignored;
  client->socket().shutdown(tcp::socket::shutdown_send, ignored);
  client->StartWaiting(kPatience);
  DiscardInput(client, std::make_shared<std::array<char, 4096>>());
}

tcp::endpoint Resolve(const std::string& address) {
  const std::optional<Address> parsed = ParseAddress(address);
  if (!parsed || parsed->host.starts_with('[')) {
    throw InputError(fmt::format(
        "--web.listen-address: \"{}\" is not an IPv4 address and port; write it as 127.0.0.1:9477, or :9477 for every "
        "interface",
        address));
  }
  if (parsed->host.empty()) return {tcp::v4(), parsed->port};
  asio::io_context io;
  return *tcp::resolver(io)
              .resolve(tcp::v4(), parsed->host, std::to_string(parsed->port), tcp::resolver::numeric_service)
              .begin();
}

}  // namespace

// One thread does all reading and writing. The workers see only whole requests, and only run the handler.
class HttpServer::Listener {
 public:
  Listener(const tcp::endpoint& endpoint, Handler handler, WebLimits limits)
      : handler_(std::move(handler)),
        limits_(limits),
        under_way_(limits.requests),
        acceptor_(io_, endpoint, limits.connections, [this](const auto& client) { Read(client); }),
        workers_(limits.requests + 1) {}  // One is always left for the probes.
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() { io_.stop(); }

  int port() const { return acceptor_.port(); }

 private:
  void Read(const std::shared_ptr<TcpClient>& client) {
    SendPromptly(client->socket());
    client->StartWaiting(kPatience);
    const auto exchange = std::make_shared<Exchange>(client);
    http::async_read(client->socket(), exchange->unparsed, exchange->parser,
                     [this, exchange](error_code error, std::size_t) {
                       if (error == http::error::end_of_stream || !exchange->client->socket().is_open()) return;
                       if (error) return Refuse(exchange, RefusalOfUnreadable(error));
                       Dispatch(exchange);
                     });
  }

  void Dispatch(std::shared_ptr<Exchange> exchange) {
    exchange->client->StopWaiting();
    auto& message = exchange->parser.get();
    exchange->path = PathOf(message.target());
    WebRequest request{.method = message.method_string(),
                       .path = exchange->path,
                       .query = QueryOf(message.target()),
                       .body = std::move(message.body()),
                       .authorization = message[http::field::authorization]};
    if (!request.IsProbe() && !under_way_.Take(exchange->client)) {
      return Refuse(exchange,
                    {503, fmt::format("Over {} requests are under way; try again, or raise --web.max-requests.\n",
                                      limits_.requests)});
    }
    asio::post(workers_, [this, exchange = std::move(exchange), request = std::move(request)]() mutable {
      Answer(*exchange, request, handler_);
      asio::post(io_, [this, exchange = std::move(exchange)] {
        // Slots are there to limit memory, and any connection may already hold this much.
        if (exchange->answer.size() <= kLargestBody) under_way_.Release(*exchange->client);
        Send(exchange, 0);
      });
    });
  }

  void Refuse(const std::shared_ptr<Exchange>& exchange, WebResponse refusal) {
    SetAnswer(*exchange, std::move(refusal));
    Send(exchange, 0);
  }

  // Sends the answer from byte `sent` of the piece in hand on.
  void Send(const std::shared_ptr<Exchange>& exchange, std::size_t sent) {
    if (sent == exchange->sending.size()) {
      exchange->sending = exchange->answer.Take();
      sent = 0;
    }
    const std::string_view part = std::string_view(exchange->sending).substr(sent, kAnswerPiece);
    exchange->client->StartWaiting(kPatience);
    asio::async_write(exchange->client->socket(), asio::buffer(part),
                      [this, exchange, sent = sent + part.size()](error_code error, std::size_t) {
                        if (error) return;
                        if (sent < exchange->sending.size() || !exchange->answer.empty()) return Send(exchange, sent);
                        under_way_.Release(*exchange->client);
                        HangUp(exchange->client);
                      });
  }

  const Handler handler_;
  const WebLimits limits_;
  Slots under_way_;
  asio::io_context io_;
  Acceptor acceptor_;
  asio::thread_pool workers_;
  std::jthread thread_{[this] { io_.run(); }};
};

HttpServer::HttpServer(const std::string& address, Handler handler, WebLimits limits) {
  try {
    listener_ = std::make_unique<Listener>(Resolve(address), std::move(handler), limits);
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(fmt::format("cannot listen on {}: {}; choose another with --web.listen-address", address,
                                         error.code().message()));
  }
}

HttpServer::~HttpServer() = default;

int HttpServer::port() const { return listener_->port(); }

}  // namespace foresail
