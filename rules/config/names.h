#pragma once

#include <map>

#include "rules/config/yaml.h"

namespace foresail {

// A name that needs no quoting in HAProxy's config, a header or an agent's request.
std::string CheckPlainName(const std::string& name, const YamlValue& place);
inline std::string PlainName(const YamlValue& value) { return CheckPlainName(value.Text(), value); }

// The plain names of one kind of thing, numbered in the order of their coming.
class Names {
 public:
  explicit Names(std::string kind) : kind_(std::move(kind)) {}

  std::string Add(const YamlValue& name);
  std::size_t NumberOf(const YamlValue& name) const;

 private:
  std::string kind_;
  std::map<std::string, std::size_t> numbers_;
};

}  // namespace foresail
