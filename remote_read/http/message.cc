#include "remote_read/http/message.h"

#include <cctz/time_zone.h>
#include <fmt/format.h>

#include <charconv>

#include "remote_read/wire/excerpt.h"
#include "remote_read/wire/json.h"

namespace foresail {
namespace {

constexpr std::size_t kMaxErrorBytes = 16 << 10;

std::string Explanation(const ByteStream& body) {
  std::string text;
  try {
    for (std::string_view piece; text.size() < kMaxErrorBytes && !(piece = body()).empty();) text += piece;
  } catch (const PassingError&) {
    return text;  // The status says more than the cut does.
  }
  return JsonField(text, "/error").value_or(text);
}

std::string_view Remedy(int status) {
  if (status == 401 || status == 403) return "check the credentials and any tenant header";
  if (status == 404 || status == 405) return "check url, with its base path";
  if (status == 429 || status >= 500) return "check the server's health and load";
  return "check expr and url";
}

std::optional<Timestamp> ParseHttpDate(const std::string& text) {
  cctz::time_point<cctz::seconds> time;
  const bool parsed = cctz::parse("%a, %d %b %E4Y %H:%M:%S GMT", text, cctz::utc_time_zone(), &time);
  return parsed ? std::optional<Timestamp>(time) : std::nullopt;
}

}  // namespace

std::optional<Timestamp> DateOf(const Reply& reply) { return ParseHttpDate(reply.date); }

Duration RetryAfter(const Reply& reply) {
  const std::string_view text = reply.retry_after;
  std::uint32_t seconds = 0;
  if (std::from_chars(text.begin(), text.end(), seconds).ptr == text.end()) return std::chrono::seconds(seconds);
  const std::optional<Timestamp> until = ParseHttpDate(reply.retry_after);
  return until ? std::max(*until - DateOf(reply).value_or(WallClock()), Duration{}) : Duration{};
}

StatusError ErrorOf(const Reply& reply, std::string_view path) {
  const std::string answered = fmt::format("{} answered {}", path, reply.status);
  if (!reply.location.empty() && reply.status / 100 == 3) {
    return StatusError(reply.status,
                       fmt::format("{} and points to {}, but redirects are not followed; set url to the final address",
                                   answered, reply.location.substr(0, reply.location.find_first_of("?#"))));
  }
  const std::string explanation = Explanation(reply.body);
  return StatusError(reply.status, fmt::format("{}{}{}; {}", answered, explanation.empty() ? "" : ": ",
                                               Excerpt(explanation), Remedy(reply.status)));
}

}  // namespace foresail
