#include "kubernetes/workload.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "io/text.h"
#include "series/error.h"
#include "series/hash.h"
#include "series/labels.h"

namespace foresail {
namespace {

constexpr std::size_t kLongestNamespace = 63;
constexpr std::size_t kLongestObjectName = 253;

struct BuiltInKind {
  std::string_view name;
  std::string_view label;
  std::string_view spec_replicas;
  std::string_view ready_replicas;
};

constexpr std::array<BuiltInKind, 3> kBuiltInKinds{
    {{"Deployment", "deployment", "kube_deployment_spec_replicas", "kube_deployment_status_replicas_ready"},
     {"StatefulSet", "statefulset", "kube_statefulset_replicas", "kube_statefulset_status_replicas_ready"},
     {"ReplicaSet", "replicaset", "kube_replicaset_spec_replicas", "kube_replicaset_status_ready_replicas"}}};

std::optional<std::string> SelectorOf(const ScaleTarget& target, std::string_view BuiltInKind::*metric) {
  for (const BuiltInKind& kind : kBuiltInKinds) {
    if (KindOfLabel(kind.label) != target.kind) continue;
    return fmt::format("{}{{namespace={}, {}={}}}", kind.*metric, QuotePromql(target.name_space), kind.label,
                       QuotePromql(target.name));
  }
  return std::nullopt;
}

std::string CutSlug(std::string_view text, std::size_t longest) {
  static const RE2 unfit("[^a-z0-9]+", RE2::Latin1);
  std::string slug = Lowercase(text);
  RE2::GlobalReplace(&slug, unfit, "-");
  slug.erase(0, slug.find_first_not_of('-'));
  slug.resize(std::min(slug.size(), longest));
  slug.erase(slug.find_last_not_of('-') + 1);
  return slug.empty() ? "unnamed" : slug;
}

}  // namespace

WorkloadKind ParseKind(std::string_view text) {
  if (std::optional<WorkloadKind> kind = KindOfLabel(Lowercase(text))) return *kind;
  static const RE2 qualified(R"(((?:[a-z0-9.-]+/)?v\w+)/([A-Z][A-Za-z0-9]*))");
  WorkloadKind kind;
  if (RE2::FullMatch(std::string(text), qualified, &kind.api_version, &kind.name)) return kind;
  throw InputError(fmt::format(
      "the kind cannot be {}; write Deployment, StatefulSet or ReplicaSet, or any other as GROUP/VERSION/KIND",
      QuotePromql(text)));
}

std::optional<WorkloadKind> KindOfLabel(std::string_view label) {
  for (const BuiltInKind& kind : kBuiltInKinds) {
    if (kind.label == label) return WorkloadKind{.name = std::string(kind.name)};
  }
  return std::nullopt;
}

std::string LabelOfKind(const WorkloadKind& kind) { return Lowercase(kind.name); }

std::string ScaleTarget::Path() const {
  const bool is_built_in = KindOfLabel(LabelOfKind(kind)) == kind;
  return fmt::format("{}{}/{}/{}", is_built_in ? "" : kind.api_version + '/', kind.name, name_space, name);
}

std::optional<std::string> SpecReplicasOf(const ScaleTarget& target) {
  return SelectorOf(target, &BuiltInKind::spec_replicas);
}

std::optional<std::string> ReadyReplicasOf(const ScaleTarget& target) {
  return SelectorOf(target, &BuiltInKind::ready_replicas);
}

std::string ClassicName(std::string name) {
  RE2::GlobalReplace(&name, R"([^\w:])", "_");
  return std::isdigit(static_cast<unsigned char>(name.front())) ? '_' + name : name;
}

bool IsNamespace(const std::string& text) {
  return text.size() <= kLongestNamespace && text.find('.') == std::string::npos && IsObjectName(text);
}

bool IsObjectName(const std::string& text) {
  static const RE2 subdomain(R"([a-z0-9]+((-+|\.)[a-z0-9]+)*)");
  return text.size() <= kLongestObjectName && RE2::FullMatch(text, subdomain);
}

std::string CheckNamespace(std::string text) {
  if (IsNamespace(text)) return text;
  throw InputError(fmt::format("{} cannot be a namespace; use up to {} of a-z, 0-9 and inner dashes", QuotePromql(text),
                               kLongestNamespace));
}

std::string CheckObjectName(std::string text) {
  if (IsObjectName(text)) return text;
  throw InputError(fmt::format("{} cannot be a name in Kubernetes; use up to {} of a-z, 0-9, and inner dashes and dots",
                               QuotePromql(text), kLongestObjectName));
}

std::string Slug(std::string_view text) { return CutSlug(text, kLongestNamespace); }

std::string UniqueSlug(std::string_view text, std::size_t longest) {
  const std::string suffix = fmt::format("-{:08x}", static_cast<std::uint32_t>(StableHash(text)));
  return CutSlug(text, longest - suffix.size()) + suffix;
}

}  // namespace foresail
