#pragma once

#include <optional>
#include <string>
#include <vector>

#include "remote_read/source.h"
#include "rules/config/config.h"

namespace foresail {

// What `check` makes of one rule.
struct Finding {
  const RuleConfig* rule;
  std::optional<std::size_t> series;
  std::vector<std::string> problems;
  std::vector<std::string> notes;  // These fail nothing.
  bool source_failed = false;      // Rather than the rule being wrong.
};

// With a source, it also runs the rule's queries.
Finding CheckRule(const RuleConfig& rule, SeriesSource* source);

}  // namespace foresail
