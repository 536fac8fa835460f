#include "remote_read/join/vector.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "remote_read/source.h"

namespace foresail {
namespace {

using Operator = double (*)(double, double);

[[noreturn]] void RefuseTwins(const Labels& labels) {
  throw ReadError(
      ReadError::Kind::kRejected,
      fmt::format("the expression finds two series for {} at once; aggregate them first", labels.ToString()), true);
}

Operator OperatorNamed(std::string_view name) {
  static const std::map<std::string_view, Operator> operators{
      {"+", [](double a, double b) { return a + b; }},
      {"-", [](double a, double b) { return a - b; }},
      {"*", [](double a, double b) { return a * b; }},
      {"/", [](double a, double b) { return a / b; }},
      {"^", [](double a, double b) { return std::pow(a, b); }},
      {"==", [](double a, double b) { return a == b ? 1.0 : 0.0; }},
      {"!=", [](double a, double b) { return a != b ? 1.0 : 0.0; }},
      {"<", [](double a, double b) { return a < b ? 1.0 : 0.0; }},
      {"<=", [](double a, double b) { return a <= b ? 1.0 : 0.0; }},
      {">", [](double a, double b) { return a > b ? 1.0 : 0.0; }},
      {">=", [](double a, double b) { return a >= b ? 1.0 : 0.0; }},
      {"min", [](double a, double b) { return std::fmin(a, b); }},
      {"max", [](double a, double b) { return std::fmax(a, b); }}};
  return operators.at(name);
}

// `change` takes an instant and its value, and may give nothing.
Track Map(Track track, const auto& change) {
  for (std::int64_t i = track.first; std::optional<double> & value : track.values) {
    if (value) value = change(i, *value);
    ++i;
  }
  return track;
}

// `combine` takes what there is so far at an instant, if anything, and one more value.
Track Fold(std::span<const Track* const> tracks, const auto& combine) {
  Track all{tracks.front()->first};
  std::int64_t end = 0;
  for (const Track* track : tracks) {
    all.first = std::min(all.first, track->first);
    end = std::max(end, track->end());
  }
  all.values.resize(end - all.first);
  for (const Track* track : tracks) {
    auto so_far = all.values.begin() + (track->first - all.first);
    for (const std::optional<double>& value : track->values) {
      if (value) *so_far = combine(*so_far, *value);
      ++so_far;
    }
  }
  return all;
}

Track Reduce(std::span<const Track* const> tracks, Operator combine) {
  return Fold(tracks, [&](std::optional<double> so_far, double one) { return so_far ? combine(*so_far, one) : one; });
}

Track Count(std::span<const Track* const> tracks) {
  return Fold(tracks, [](std::optional<double> so_far, double /*one*/) { return so_far.value_or(0) + 1; });
}

Track Splice(const Labels& labels, std::span<const Track* const> tracks) {
  return Fold(tracks, [&](std::optional<double> so_far, double one) {
    if (so_far) RefuseTwins(labels);
    return one;
  });
}

std::map<Labels, std::vector<const Track*>> Group(const Vector& vector, const Grouping& grouping) {
  std::map<Labels, std::vector<const Track*>> groups;
  for (const auto& [labels, track] : vector.series()) groups[grouping.Of(labels)].push_back(&track);
  return groups;
}

}  // namespace

Track Track::Of(std::span<const Point> points) {
  if (points.empty()) return {};
  Track track{points.front().index};
  track.values.resize(points.back().index - track.first + 1);
  for (const auto& [i, value] : points) track.values[i - track.first] = value;
  return track;
}

void Vector::Add(Labels labels, Track track) {
  if (std::none_of(track.values.begin(), track.values.end(), std::mem_fn(&std::optional<double>::has_value))) return;
  const auto [same, is_new] = series_.try_emplace(std::move(labels));
  same->second = is_new ? std::move(track) : Splice(same->first, std::array<const Track*, 2>{&same->second, &track});
}

Vector Vector::Aggregate(std::string_view name, const Grouping& grouping) const {
  Vector result;
  for (const auto& [labels, tracks] : Group(*this, grouping)) {
    Track track =
        name == "count" ? Count(tracks) : Reduce(tracks, OperatorNamed(name == "min" || name == "max" ? name : "+"));
    if (name == "avg") {
      track = Map(std::move(track), [count = Count(tracks)](std::int64_t i, double sum) { return sum / *count.At(i); });
    }
    result.Add(labels, std::move(track));
  }
  return result;
}

Vector Vector::ReplaceLabel(const Expr& call) const {
  const std::vector<Expr>& arguments = call.operands;
  const RE2 regex(arguments[4].text);
  Vector result;
  for (const auto& [labels, track] : series_) {
    Labels changed = labels;
    std::string value = arguments[2].text;
    if (value != "$1" || RE2::FullMatch(std::string(labels.Get(arguments[3].text)), regex, &value))
      changed.Set(arguments[1].text, value);
    result.Add(std::move(changed), track);
  }
  return result;
}

Vector Vector::Operate(const Expr& binary, const Vector& right) const {
  const Grouping& on = binary.pairing.labels;
  if (binary.text == "and" || binary.text == "unless") return Filter(on, right, binary.text == "and");
  if (binary.text != "or") return Calculate(binary, right);
  Vector both = right.Filter(on, *this, false);
  for (const auto& [labels, track] : series_) both.Add(labels, track);
  return both;
}

Vector Vector::Operate(const Expr& binary, double constant, bool constant_is_left) const {
  const Operator operate = OperatorNamed(binary.text);
  const bool filters = binary.Is(Expr::Kind::kBinary, {"==", "!=", "<", "<=", ">", ">="});
  const auto change = [&](std::int64_t /*i*/, double value) -> std::optional<double> {
    const double result = constant_is_left ? operate(constant, value) : operate(value, constant);
    if (!filters) return result;
    return result == 1 ? std::optional(value) : std::nullopt;
  };
  Vector result;
  for (const auto& [labels, track] : series_) result.Add(filters ? labels : WithoutName(labels), Map(track, change));
  return result;
}

Vector Vector::Filter(const Grouping& on, const Vector& other, bool keep_matches) const {
  const Vector matches = other.Aggregate("count", on);
  Vector result;
  for (const auto& [labels, track] : series_) {
    const auto match = matches.series_.find(on.Of(labels));
    result.Add(labels, Map(track, [&](std::int64_t i, double value) {
                 const bool is_matched = match != matches.series_.end() && match->second.At(i);
                 return is_matched == keep_matches ? std::optional(value) : std::nullopt;
               }));
  }
  return result;
}

Vector Vector::Calculate(const Expr& binary, const Vector& right) const {
  const Grouping& on = binary.pairing.labels;
  const Operator operate = OperatorNamed(binary.text);
  const Pairing& pairing = binary.pairing;
  // Over time, a series may have partners that differ in the labels that it copies.
  std::map<Labels, std::map<Labels, Track>> partners;
  for (const auto& [labels, tracks] : Group(right, on)) {
    Track whole = Splice(labels, tracks);
    if (pairing.copied.empty()) partners[labels][{}] = std::move(whole);
  }
  if (!pairing.copied.empty()) {
    std::map<Labels, Vector> by_copied;
    for (const auto& [labels, track] : right.series_) by_copied[on.Of(labels)].Add(labels.Only(pairing.copied), track);
    for (auto& [labels, vector] : by_copied) partners[labels] = std::move(vector.series_);
  }
  Vector result;
  for (const auto& [labels, track] : series_) {
    const auto match = partners.find(on.Of(labels));
    if (match == partners.end()) continue;
    for (const auto& partner : match->second) {
      Labels kept = WithoutName(pairing.many == Pairing::Many::kLeft ? labels : match->first);
      for (const std::string& name : pairing.copied) kept.Set(name, partner.first.Get(name));
      result.Add(std::move(kept), Map(track, [&](std::int64_t i, double value) {
                   const std::optional<double> other = partner.second.At(i);
                   return other ? std::optional(operate(value, *other)) : std::nullopt;
                 }));
    }
  }
  return result;
}

Labels WithoutName(Labels labels) {
  for (const std::string_view name : {kMetricNameLabel, std::string_view("__type__"), std::string_view("__unit__")}) {
    labels.Set(name, "");
  }
  return labels;
}

}  // namespace foresail
