#pragma once

#include <re2/re2.h>

#include <memory>

#include "exporter/status/row.h"

namespace foresail {

// What was typed to narrow the table. A row must match each term, in any letter case. A term is a part of a label's
// value, of the rule's name or of a mark; or it is a matcher, as in a selector.
class Filter {
 public:
  explicit Filter(const std::string& text);

  bool Matches(const Row& row) const;

 private:
  struct Matcher {
    std::string label;
    bool is_negated = false;
    std::unique_ptr<re2::RE2> pattern;
  };

  std::vector<std::string> words_;
  std::vector<Matcher> matchers_;
};

}  // namespace foresail
