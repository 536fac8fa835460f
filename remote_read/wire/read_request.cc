#include "remote_read/wire/read_request.h"

#include <protozero/pbf_builder.hpp>
#include <snappy.h>

#include <array>

namespace foresail {

std::string EncodeReadRequest(std::span<const RawQuery> queries) {
  std::string bytes;
  protozero::pbf_builder<prompb::ReadRequest> request(bytes);
  for (const RawQuery& raw : queries) {
    protozero::pbf_builder<prompb::Query> query(request, prompb::ReadRequest::kQueries);
    query.add_int64(prompb::Query::kStartMs, raw.first.time_since_epoch().count());
    query.add_int64(prompb::Query::kEndMs, raw.last.time_since_epoch().count());
    for (const Matcher& matcher : raw.matchers) {
      protozero::pbf_builder<prompb::LabelMatcher> message(query, prompb::Query::kMatchers);
      message.add_enum(prompb::LabelMatcher::kType, static_cast<std::int32_t>(matcher.type()));
      message.add_string(prompb::LabelMatcher::kName, matcher.name());
      message.add_string(prompb::LabelMatcher::kValue, matcher.value());
    }
  }
  const std::array accepted{static_cast<std::int32_t>(prompb::ResponseType::kStreamedXorChunks),
                            static_cast<std::int32_t>(prompb::ResponseType::kSamples)};
  request.add_packed_enum(prompb::ReadRequest::kAcceptedResponseTypes, accepted.begin(), accepted.end());

  std::string compressed;
  snappy::Compress(bytes.data(), bytes.size(), &compressed);
  return compressed;
}

}  // namespace foresail
