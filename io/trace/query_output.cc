#include "io/trace/query_output.h"

#include <fmt/format.h>
#include <rapidjson/document.h>
#include <rapidjson/pointer.h>

#include <algorithm>

namespace foresail::trace {
namespace {

using Json = rapidjson::Value;

constexpr std::string_view kAskDirectly = "read from Prometheus itself with --prometheus.url and --expr";

[[noreturn]] void RefuseInstantQuery() {
  throw InputError(
      fmt::format("is the result of an instant query, which has no history; save a range query, or {}", kAskDirectly));
}

void RefuseUnlessOne(std::size_t series) {
  if (series == 1) return;
  throw InputError(fmt::format("is the result of a Prometheus query with {} series, and a trace has one; {}, or {}",
                               series, series == 0 ? "check the query and its range" : "put sum() around the query",
                               kAskDirectly));
}

const Json* At(const Json& json, const char* pointer) { return rapidjson::Pointer(pointer).Get(json); }

std::string_view TextOf(const Json& json) { return json.IsString() ? json.GetString() : ""; }

// The list of series: in a whole reply, in its data, or alone as `promtool -o json` prints it.
const Json& FindResult(const Json& reply) {
  if (const Json* error = At(reply, "/error"); error != nullptr && At(reply, "/errorType") != nullptr) {
    throw InputError(fmt::format("is Prometheus's reply to a query that failed with {}; correct the query, or {}",
                                 Quoted(TextOf(*error)), kAskDirectly));
  }
  for (const char* pointer : {"/data/result", "/result", ""}) {
    const Json* result = At(reply, pointer);
    if (result != nullptr && result->IsArray() && (result->Empty() || At(*result, "/0/metric") != nullptr)) {
      return *result;
    }
  }
  throw InputError(
      fmt::format("is JSON, but not a reply of Prometheus's query_range; export a CSV file, or {}", kAskDirectly));
}

PrintedSeries FromJson(const Json& reply) {
  const Json& result = FindResult(reply);
  if (At(result, "/0/value") != nullptr) RefuseInstantQuery();
  RefuseUnlessOne(result.Size());
  const Json* values = At(result, "/0/values");
  const auto is_sample = [](const Json& pair) {
    return pair.IsArray() && pair.Size() == 2 && pair[0].IsNumber() && pair[1].IsString();
  };
  if (values == nullptr || !values->IsArray() || values->Empty() ||
      !std::all_of(values->Begin(), values->End(), is_sample)) {
    throw InputError(
        "is the result of a Prometheus query, but its \"values\" are not pairs of a time and a number in quotes; save "
        "the reply unchanged, and put histogram_count() around a histogram");
  }
  PrintedSeries series;
  for (const Json& pair : values->GetArray()) {
    series.times.push_back({1, fmt::to_string(pair[0].GetDouble())});
    series.values.push_back({1, std::string(TextOf(pair[1]))});
  }
  return series;
}

// Each series is a line `name{labels} =>`, and then lines `value @[time]`.
PrintedSeries FromPromtool(std::string_view text) {
  PrintedSeries series;
  std::size_t count = 0;
  for (int line = 1; !text.empty(); ++line) {
    const std::string_view row = TakeLine(text);
    if (const std::size_t at = row.find(" @["); at != std::string_view::npos && row.ends_with(']')) {
      series.times.push_back({line, std::string(row.substr(at + 3, row.size() - at - 4))});
      series.values.push_back({line, std::string(row.substr(0, at))});
    } else if (row.ends_with(" =>")) {
      ++count;
    } else if (!row.empty()) {
      throw LineError(line, fmt::format("{} is not a sample as promtool prints it, like 120 @[1795771800]; remove the "
                                        "line, or {}",
                                        Quoted(row), kAskDirectly));
    }
  }
  RefuseUnlessOne(series.times.empty() ? 0 : count);
  return series;
}

}  // namespace

std::optional<PrintedSeries> ReadQueryOutput(std::string_view text) {
  std::string_view rest = text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (rest.starts_with('{') || rest.starts_with('[')) {
    rapidjson::Document reply;
    if (!reply.Parse<rapidjson::kParseIterativeFlag>(text.data(), text.size()).HasParseError()) return FromJson(reply);
    if (text.find("\"metric\":") != std::string_view::npos) {  // Otherwise a heading may begin with the bracket.
      throw InputError(
          fmt::format("is the result of a Prometheus query, but its JSON breaks at byte {}; save one "
                      "whole reply, or {}",
                      reply.GetErrorOffset(), kAskDirectly));
    }
  }
  const std::string_view first = TakeLine(rest);
  if (first.ends_with(" =>")) return FromPromtool(text);
  if (first.find(" => ") != std::string_view::npos && first.find(" @[") != std::string_view::npos) RefuseInstantQuery();
  return std::nullopt;
}

}  // namespace foresail::trace
