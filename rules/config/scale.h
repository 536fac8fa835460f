#pragma once

#include <functional>

#include "rules/config/config.h"
#include "rules/config/yaml.h"

namespace foresail {

// Sets `rule.scale` and the policy from a rule's `scale` section. The rest of the rule must be filled in.
void ParseScale(const YamlValue& section, std::optional<double> group_latency, std::span<const Event> shared_events,
                RuleConfig& rule);

Setting ParseSetting(const YamlValue& value, const std::function<double(const YamlValue&)>& parse_constant);

// PromQL, checked as far as it can be without a server.
std::string ParseExpr(const YamlValue& value);

// Whether text starts like a number and has no PromQL in it, such as 500m or 70%.
bool LooksLikeQuantity(const std::string& text);

Duration DefaultRateWindow(const RuleConfig& rule);

}  // namespace foresail
