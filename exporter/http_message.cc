#include "exporter/http_message.h"

#include <boost/beast/http/status.hpp>
#include <fmt/format.h>

#define ZLIB_CONST
#include <boost/url/pct_string_view.hpp>
#include <zlib.h>

#include <algorithm>
#include <filesystem>

namespace foresail {
namespace {

namespace http = boost::beast::http;

constexpr std::size_t kLeastWorthCompressing = 256;

std::string Gzip(std::string_view text) {
  constexpr int kGzipWindowBits = 15 + 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kGzipWindowBits, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

// Text with a "%" that lacks its two hexadecimal digits stands for itself.
std::string PercentDecode(std::string_view text) {
  const auto encoded = boost::urls::make_pct_string_view(text);
  return encoded ? encoded->decode() : std::string(text);
}

}  // namespace

std::string WebRequest::Parameter(const char* name) const {
  const std::string pairs = fmt::format("&{}&", query);
  const std::string key = fmt::format("&{}=", name);
  const std::size_t found = pairs.find(key);
  if (found == std::string::npos) return "";
  const std::size_t start = found + key.size();
  std::string value = pairs.substr(start, pairs.find('&', start) - start);
  std::replace(value.begin(), value.end(), '+', ' ');
  return PercentDecode(value);
}

std::string PathOf(std::string_view target) {
  return std::filesystem::path(PercentDecode(target.substr(0, target.find('?')))).lexically_normal();
}

std::string_view QueryOf(std::string_view target) {
  const std::size_t mark = target.find('?');
  return mark == std::string_view::npos ? "" : target.substr(mark + 1);
}

std::string Encode(WebResponse& response, std::string_view accept_encoding) {
  const bool gzip = response.body.size() >= kLeastWorthCompressing &&
                    response.more_headers.find("Content-Encoding") == std::string_view::npos &&
                    accept_encoding.find("gzip") != std::string_view::npos;
  if (gzip) response.body = Gzip(response.body);
  return fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n{}{}"
      "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n",
      response.status, std::string_view(http::obsolete_reason(http::int_to_status(response.status))),
      response.content_type, response.body.size(), gzip ? "Content-Encoding: gzip\r\n" : "", response.more_headers);
}

}  // namespace foresail
