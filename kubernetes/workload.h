#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace foresail {

struct WorkloadKind {
  std::string api_version = "apps/v1";
  std::string name = "Deployment";

  std::strong_ordering operator<=>(const WorkloadKind&) const = default;  // NOLINT(modernize-use-nullptr): false.
};

// What an autoscaler scales.
struct ScaleTarget {
  std::string name_space;
  std::string name;
  WorkloadKind kind;

  // Such as Deployment shop/web.
  std::string ToString() const { return kind.name + ' ' + name_space + '/' + name; }

  // As a rule's `workload`, such as Deployment/shop/web.
  std::string Path() const;

  std::strong_ordering operator<=>(const ScaleTarget&) const = default;  // NOLINT(modernize-use-nullptr): false.
};

// Deployment, StatefulSet or ReplicaSet in any case, or GROUP/VERSION/KIND. Throws InputError.
WorkloadKind ParseKind(std::string_view text);

// The kind whose objects kube-state-metrics names by this label.
std::optional<WorkloadKind> KindOfLabel(std::string_view label);

std::string LabelOfKind(const WorkloadKind& kind);

// kube-state-metrics' selectors for the count that the target is set to, and for how many of its pods are ready.
// Nothing for a kind that it does not know.
std::optional<std::string> SpecReplicasOf(const ScaleTarget& target);
std::optional<std::string> ReadyReplicasOf(const ScaleTarget& target);

// As Prometheus spells a name from Kubernetes, which must not be empty.
std::string ClassicName(std::string name);

bool IsNamespace(const std::string& text);
bool IsObjectName(const std::string& text);

// These return their argument, or throw InputError.
std::string CheckNamespace(std::string text);
std::string CheckObjectName(std::string text);

// The nearest name that is valid for a namespace, and so for any object. Different texts may give the same.
std::string Slug(std::string_view text);

// A slug of at most `longest` characters that ends in a hash, so that different texts give different names.
std::string UniqueSlug(std::string_view text, std::size_t longest);

}  // namespace foresail
