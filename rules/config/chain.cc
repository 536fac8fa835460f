#include "rules/config/chain.h"

#include <algorithm>
#include <set>

#include "rules/config/names.h"
#include "rules/config/placement.h"

namespace foresail {
namespace {

using placement::Stage;

constexpr std::size_t kMostStages = 16;

// A depth-first walk, which puts each stage after those that it waits for.
class ChainSorter {
 public:
  ChainSorter(const std::vector<Stage>& stages, const std::vector<YamlValue>& items)
      : stages_(stages), items_(items), places_(stages.size()) {}

  std::vector<Stage> Sorted() && {
    for (std::size_t i = 0; i < stages_.size(); ++i) PlaceOf(i);
    return std::move(sorted_);
  }

 private:
  std::size_t PlaceOf(std::size_t index) {
    if (places_[index]) return *places_[index];
    Stage stage = stages_[index];
    if (const auto again = std::find(path_.begin(), path_.end(), stage.service); again != path_.end()) {
      items_[index].Refuse(fmt::format(
          "the chain has a cycle: {} waits for {}; change an `after`, and note that a stage without one waits for the "
          "stage above it",
          fmt::join(again, path_.end(), " waits for "), stage.service));
    }
    path_.push_back(stage.service);
    for (std::size_t& earlier : stage.after) earlier = PlaceOf(earlier);
    path_.pop_back();
    sorted_.push_back(std::move(stage));
    return places_[index].emplace(sorted_.size() - 1);
  }

  const std::vector<Stage>& stages_;
  const std::vector<YamlValue>& items_;
  std::vector<std::optional<std::size_t>> places_;
  std::vector<std::string> path_;
  std::vector<Stage> sorted_;
};

}  // namespace

std::vector<Stage> ParseChain(const YamlValue& list, const std::vector<placement::Instance>& instances) {
  const std::vector<YamlValue> items = list.OneOrMore(kMostStages);
  Names services("stage");
  std::vector<Stage> stages;
  for (const YamlValue& item : items) {
    item.AllowKeys({"service", "work", "bytes", "after"});
    const YamlValue service = item.Require("service", "cart");
    Stage& stage = stages.emplace_back(Stage{.service = services.Add(service)});
    if (std::none_of(instances.begin(), instances.end(),
                     [&](const auto& one) { return one.service == stage.service; })) {
      service.Refuse(
          fmt::format("the service {} has no instance; add one to `instances`, or correct its name", stage.service));
    }
    stage.work = item.Require("work", "0.02").Number(kLeastSize, kGreatestFigure, "seconds at a capacity of 1");
    if (const auto bytes = item.Find("bytes")) stage.bytes = bytes->Number(0, kGreatestFigure, "bytes");
  }
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (const auto after = items[i].Find("after")) {
      std::set<std::size_t> earlier;
      for (const YamlValue& name : after->Items(kMostStages)) earlier.insert(services.NumberOf(name));
      stages[i].after.assign(earlier.begin(), earlier.end());
    } else if (i > 0) {
      stages[i].after = {i - 1};
    }
  }
  return ChainSorter(stages, items).Sorted();
}

}  // namespace foresail
