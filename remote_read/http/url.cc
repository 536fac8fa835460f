#include "remote_read/http/url.h"

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <re2/re2.h>

#include "series/error.h"

namespace foresail {

Url ParseUrl(std::string_view text) {
  // Told by the text, as a password may well make the URL malformed.
  static const RE2 credentials(R"(^[^/]*(//)?[^/]*@)");
  if (RE2::PartialMatch(text, credentials)) {
    throw InputError("the URL holds credentials, which would show in logs; move them to basic_auth");
  }
  if (text.find_first_of("?#") != std::string_view::npos) {
    throw InputError("the URL has a query or a fragment; remove everything from the ? or # on");
  }
  const auto parsed = boost::urls::parse_uri(text);
  const auto scheme = parsed ? parsed->scheme_id() : boost::urls::scheme::none;
  const bool tls = scheme == boost::urls::scheme::https;
  if ((!tls && scheme != boost::urls::scheme::http) || parsed->encoded_host().empty() ||
      (parsed->has_port() && parsed->port().empty())) {
    throw InputError("the URL is not http(s)://host[:port][/path]; write it like http://prometheus.monitoring:9090");
  }
  const std::uint16_t usual_port = tls ? 443 : 80;
  Url url{tls, std::string(parsed->encoded_host_and_port()), std::string(parsed->encoded_host_address()),
          parsed->has_port() ? parsed->port_number() : usual_port, std::string(parsed->encoded_path())};
  if (url.port == 0) throw InputError("the URL's port is out of range; write one from 1 to 65535");
  return url;
}

std::string PercentEncode(std::string_view text) { return boost::urls::encode(text, boost::urls::unreserved_chars); }

std::string EncodeForm(const Form& form) {
  std::string body;
  for (const auto& [name, value] : form) {
    body += (body.empty() ? "" : "&") + PercentEncode(name) + '=' + PercentEncode(value);
  }
  return body;
}

}  // namespace foresail
