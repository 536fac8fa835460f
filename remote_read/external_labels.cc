#include "remote_read/external_labels.h"

#include <boost/container_hash/hash.hpp>

#include <numeric>

namespace foresail {
namespace {

Matcher Literally(const std::string& name, std::string_view value) {
  return {Matcher::Type::kRegex, name, EscapeRegex(value)};
}

}  // namespace

std::vector<Matcher> OnStoredLabels(std::vector<Matcher> matchers) {
  for (Matcher& matcher : matchers) {
    if (matcher.type() == Matcher::Type::kEqual && matcher.name() != kMetricNameLabel && !matcher.value().empty()) {
      matcher = Literally(matcher.name(), matcher.value());
    }
  }
  return matchers;
}

RawQuery StoredWithout(RawQuery query, const std::string& name) {
  query.matchers.emplace_back(Matcher::Type::kEqual, name, "");
  return query;
}

RawQuery StoredWith(RawQuery query, const Label& label) {
  query.matchers.push_back(Literally(label.name, label.value));
  return query;
}

Labels WithoutExternal(Labels labels, const Labels& external) {
  for (const auto& [name, value] : external) {
    if (labels.Get(name) == value) labels.Set(name, "");
  }
  return labels;
}

bool LabelCensus::Add(const RawSeries& series) {
  std::size_t hash = 0;
  for (const auto& [name, value] : series.labels) {
    boost::hash_combine(hash, name);
    boost::hash_combine(hash, value);
    if (seen_.empty() && name != kMetricNameLabel) shared_.push_back(name);
  }
  may_have_twins_ = may_have_twins_ || series.came_in_parts;
  std::erase_if(shared_, [&](const std::string& name) { return series.labels.Get(name).empty(); });
  return seen_.insert(hash).second;
}

std::vector<std::string> LabelCensus::Suspects() const {
  std::vector<std::string> suspects;
  for (const std::string& name : shared_) {
    const auto demands_it = [&](const Matcher& matcher) { return matcher.name() == name && !matcher.Matches(""); };
    if ((may_have_twins_ || read_.Keeps(name)) && std::ranges::none_of(matchers_, demands_it)) suspects.push_back(name);
  }
  return suspects;
}

std::size_t LabelCensus::Digest() const { return std::reduce(seen_.begin(), seen_.end()); }

}  // namespace foresail
