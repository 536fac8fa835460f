#pragma once

#include <optional>
#include <string>

namespace foresail {

// The parts of [KIND/]NAMESPACE/NAME[{LABEL="VALUE"}], none of them checked.
struct WorkloadPath {
  std::optional<std::string> kind;  // It may have slashes of its own, as argoproj.io/v1alpha1/Rollout does.
  std::string name_space;
  std::string name;
  std::string selection;  // With its braces.
};

// Nothing if there is no namespace.
inline std::optional<WorkloadPath> SplitWorkloadPath(const std::string& text) {
  std::string rest = text.substr(0, text.find('{'));
  WorkloadPath path{.selection = text.substr(rest.size())};
  const std::size_t last_slash = rest.rfind('/');
  if (last_slash == std::string::npos) return std::nullopt;
  path.name = rest.substr(last_slash + 1);
  rest.resize(last_slash);
  const std::size_t kind_end = rest.rfind('/');
  path.name_space = rest.substr(kind_end + 1);
  if (kind_end != std::string::npos) path.kind = rest.substr(0, kind_end);
  return path;
}

}  // namespace foresail
