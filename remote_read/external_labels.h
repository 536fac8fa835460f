#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <cstddef>
#include <string>
#include <vector>

#include "promql/syntax.h"
#include "remote_read/wire/read_reply.h"
#include "remote_read/wire/read_request.h"

// Prometheus adds its external labels to each series of a remote read that lacks them, and to none of a query. We
// take them off again, so that a series is the same by either way of reading. Matchers see only what is stored, so the
// server gives these labels away: asked for series without one, it answers with series that have it. That needs no
// access to its configuration, and follows a reload.
namespace foresail {

// The same conditions, in a form that the server will not rewrite: it reads `=` on an external label as "has none".
std::vector<Matcher> OnStoredLabels(std::vector<Matcher> matchers);

// The series of `query` that are stored without the label `name`.
RawQuery StoredWithout(RawQuery query, const std::string& name);

// The series of `query` that are stored with exactly this label.
RawQuery StoredWith(RawQuery query, const Label& label);

// A series' own label wins a clash, so one with another value stays.
Labels WithoutExternal(Labels labels, const Labels& external);

// Watches the series of one reply for labels that could be external. To ask about one, the server goes through all the
// values that it has for any series, so those that make no difference are passed over.
class LabelCensus {
 public:
  // Of a reply to `matchers`, of whose labels only those that are `read` matter. Both must outlive it.
  LabelCensus(std::span<const Matcher> matchers, const Grouping& read) : matchers_(matchers), read_(read) {}

  // Returns false if it has come before, as when it owns an external label that another series lacks.
  bool Add(const RawSeries& series);

  // The names to ask about.
  std::vector<std::string> Suspects() const;
  // Equal for replies with the same series, in any order.
  std::size_t Digest() const;

 private:
  std::span<const Matcher> matchers_;
  const Grouping& read_;
  boost::unordered_flat_set<std::size_t> seen_;
  bool may_have_twins_ = false;      // Two such series come as one if they are neighbours.
  std::vector<std::string> shared_;  // The names that every series has, other than the metric's.
};

}  // namespace foresail
