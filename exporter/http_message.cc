#include "exporter/http_message.h"

#include <boost/beast/http/status.hpp>
#include <boost/url/pct_string_view.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace foresail {
namespace {

namespace http = boost::beast::http;

constexpr std::size_t kLeastWorthCompressing = 256;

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
  if (gzip) response.body = std::move(response.body).Gzipped();
  return fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n{}{}"
      "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n",
      response.status, std::string_view(http::obsolete_reason(http::int_to_status(response.status))),
      response.content_type, response.body.size(), gzip ? "Content-Encoding: gzip\r\n" : "", response.more_headers);
}

}  // namespace foresail
