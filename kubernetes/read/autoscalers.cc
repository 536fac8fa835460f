#include "kubernetes/read/autoscalers.h"

#include <algorithm>
#include <set>

#include "kubernetes/read/fields.h"
#include "kubernetes/read/hpa.h"
#include "kubernetes/read/scaled_object.h"

namespace foresail {
namespace {

class Collector {
 public:
  explicit Collector(std::string default_namespace) : default_namespace_(std::move(default_namespace)) {}

  // The items of a list of one kind may leave their kind and version to it.
  void Add(const YamlValue& object, const std::optional<YamlValue>& list = std::nullopt) try {
    std::string kind = TextAt(object, {"kind"});
    const bool inherits = kind.empty() && list;
    if (inherits) kind = TextAt(*list, {"kind"});
    if (inherits) kind.erase(kind.rfind("List"));
    if (kind.ends_with("List") && !list) {
      for (const YamlValue& item : object.Require("items", "[]").Items()) Add(item, object);
    } else if (kind == "HorizontalPodAutoscaler") {
      const YamlValue version = (inherits ? *list : object).Require("apiVersion", "autoscaling/v2");
      file_.autoscalers.push_back(ReadHpa(object, version, default_namespace_));
    } else if (kind == "ScaledObject") {
      file_.autoscalers.push_back(ReadScaledObject(object, default_namespace_));
    } else if (const auto requests = FieldAt(object, {"spec", "template", "spec", "resources", "requests"})) {
      AddPodRequests(object, kind, *requests);
    }
  } catch (const InputError& error) {
    file_.refusals.emplace_back(error.what());
  }

  AutoscalerFile Finish() && {
    std::set<ScaleTarget> under_keda;
    for (Autoscaler& one : file_.autoscalers) {
      if (one.kind == Autoscaler::Kind::kScaledObject) under_keda.insert(one.target);
      one.pod_requests = pod_requests_[{one.target.kind.name, one.target.name_space, one.target.name}];
    }
    std::erase_if(file_.autoscalers,
                  [&](const Autoscaler& one) { return one.made_by_keda && under_keda.contains(one.target); });
    return std::move(file_);
  }

 private:
  void AddPodRequests(const YamlValue& workload, const std::string& kind, const YamlValue& requests) {
    const std::string name_space = TextAt(workload, {"metadata", "namespace"});
    auto& found = pod_requests_[{kind, name_space.empty() ? default_namespace_ : name_space,
                                 TextAt(workload, {"metadata", "name"})}];
    for (const Resource resource : {Resource::kCpu, Resource::kMemory}) {
      if (const auto request = FieldAt(requests, {NameOf(resource)})) found[resource] = ReadQuantity(*request);
    }
  }

  std::string default_namespace_;
  AutoscalerFile file_;
  std::map<std::array<std::string, 3>, std::map<Resource, double>> pod_requests_;  // By kind, namespace and name.
};

}  // namespace

AutoscalerFile ReadAutoscalers(const std::filesystem::path& file, const std::string& default_namespace) {
  Collector collector(default_namespace);
  for (const YamlValue& document : YamlValue::LoadAll(file)) collector.Add(document);
  AutoscalerFile found = std::move(collector).Finish();
  if (!found.autoscalers.empty()) return found;
  if (!found.refusals.empty()) throw InputError(fmt::format("{}", fmt::join(found.refusals, "\n")));
  throw InputError(fmt::format(
      "{}: there is no HorizontalPodAutoscaler or ScaledObject; export them with `kubectl get hpa -o yaml` or `kubectl "
      "get scaledobject -o yaml`",
      file.string()));
}

}  // namespace foresail
