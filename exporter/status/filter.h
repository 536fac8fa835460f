#pragma once

#include "exporter/status/row.h"

namespace foresail {

// What was typed to narrow the table. A row must match each term, in any letter case. A term is a part of a label's
// value, of the rule's name or of a mark; or it is label="value", as in a selector.
class Filter {
 public:
  explicit Filter(const std::string& text);

  bool Matches(const Row& row) const;

 private:
  struct Term {
    std::string label;  // Empty for a plain word.
    std::string value;
  };

  std::vector<Term> terms_;
};

}  // namespace foresail
