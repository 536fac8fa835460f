#pragma once

#include <string>
#include <string_view>

#include "exporter/body.h"

namespace foresail {

struct WebRequest {
  std::string_view method;
  std::string_view path;
  std::string_view query;
  std::string body;
  std::string_view authorization;

  // Kubernetes must get an answer to these, whatever the load and with no credentials.
  bool IsProbe() const { return path == "/-/healthy" || path == "/-/ready"; }

  // The decoded value of a query parameter, or "".
  std::string Parameter(const char* name) const;
};

struct WebResponse {
  int status = 200;
  Body body;
  std::string_view content_type = "text/plain; charset=utf-8";
  std::string_view more_headers;  // Each ends with \r\n.
};

// The path of a request's target, decoded and without "..", "." or doubled slashes.
std::string PathOf(std::string_view target);

// What follows the "?" in a request's target, not decoded.
std::string_view QueryOf(std::string_view target);

// Compresses the body, if that is worthwhile and the request's Accept-Encoding allows it. Returns the status line and
// the headers to send before it.
std::string Encode(WebResponse& response, std::string_view accept_encoding);

}  // namespace foresail
