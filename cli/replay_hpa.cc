#include "cli/replay_hpa.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "kubernetes/import/own_hpa.h"
#include "kubernetes/read/autoscalers.h"
#include "scaling/proposal.h"
#include "series/error.h"

namespace foresail {
namespace {

std::string FullName(const Autoscaler& autoscaler) {
  const std::string& name_space = autoscaler.target.name_space;
  return name_space.empty() ? autoscaler.name : name_space + '/' + autoscaler.name;
}

[[noreturn]] void AskForName(std::string_view problem, std::span<const Autoscaler> autoscalers) {
  constexpr std::size_t kMostShown = 10;
  std::vector<std::string> names;
  for (const Autoscaler& one : autoscalers.first(std::min(kMostShown, autoscalers.size())))
    names.push_back(FullName(one));
  throw InputError(fmt::format("{}; give --hpa-name with one of {}{}", problem, fmt::join(names, ", "),
                               autoscalers.size() > kMostShown ? " and so on" : ""));
}

// By the rule's `workload`, or else by a label of the series that has the workload's name.
bool Scales(const Autoscaler& autoscaler, const Labels& series, const std::string& workload) {
  const ScaleTarget& target = autoscaler.target;
  if (!workload.empty()) {
    return ('/' + workload).ends_with((target.name_space.empty() ? "" : '/' + target.name_space) + '/' + target.name);
  }
  const std::string_view name_space = series.Get("namespace");
  const auto names_it = [&](const Label& label) { return label.name != "namespace" && label.value == target.name; };
  return (name_space.empty() || target.name_space.empty() || name_space == target.name_space) &&
         std::any_of(series.begin(), series.end(), names_it);
}

std::optional<Autoscaler> Choose(std::span<const Autoscaler> candidates, const Labels& series,
                                 const std::string& workload) {
  std::vector<Autoscaler> found;
  std::copy_if(candidates.begin(), candidates.end(), std::back_inserter(found), [&](const Autoscaler& one) {
    return (candidates.size() == 1 && workload.empty()) || Scales(one, series, workload);
  });
  if (found.size() != 1) return std::nullopt;
  std::string& name_space = found.front().target.name_space;
  if (name_space.empty()) name_space = series.Get("namespace");
  if (name_space.empty()) name_space = "default";
  return found.front();
}

ReplayedLoad ReplayedLoadOf(const Source& source, const Labels& series, const Workload& sizing) {
  const Recording& recording = source.recording;
  ReplayedLoad load = RecentLoad(source.rule ? &*source.rule : nullptr, source.settings.step, recording.begin(),
                                 recording.end(), [&](StepIndex step) { return recording.Load(series, step); });
  load.capacity = Capacity(sizing);
  if (!sizing.slo) load.backlog.reset();
  return load;
}

}  // namespace

std::vector<Autoscaler> ReadCandidates(const std::string& file, const std::string& name) {
  if (file.empty() && !name.empty()) throw InputError("--hpa-name chooses from a file; give that with --hpa");
  if (file.empty()) return {};
  const AutoscalerFile read = ReadAutoscalers(file, "");
  for (const std::string& refusal : read.refusals) spdlog::warn("{} (this object is left out)", refusal);
  if (name.empty()) return read.autoscalers;
  std::vector<Autoscaler> named = read.autoscalers;
  std::erase_if(named, [&](const Autoscaler& one) { return one.name != name && FullName(one) != name; });
  if (named.size() == 1) return named;
  AskForName(fmt::format("{} has {} autoscalers named {}", file, named.size(), name),
             named.empty() ? read.autoscalers : named);
}

std::map<Labels, OwnHpa> OwnHpas(std::span<const Autoscaler> candidates, const Source& source,
                                 const ReplaySettings& settings, bool is_named) {
  std::map<Labels, OwnHpa> own;
  if (candidates.empty()) return own;
  const std::string workload = !is_named && source.rule && source.rule->scale ? source.rule->scale->names.workload : "";
  Warnings warnings;
  Lookup lookup(source.server.get(), warnings);
  bool chose_any = false;
  for (const auto& [series, sizing] : settings.workloads) {
    const std::optional<Autoscaler> autoscaler = Choose(candidates, series, workload);
    chose_any = chose_any || autoscaler;
    own[series] = autoscaler ? InTermsOf(ReplayedLoadOf(source, series, sizing), *autoscaler, lookup)
                             : OwnHpa{.remarks = {"No one HPA in the file scales a workload that this series names."}};
  }
  fmt::print(stderr, "{}", warnings.Text());
  if (chose_any) return own;
  if (!workload.empty())
    AskForName(fmt::format("--hpa: no one autoscaler scales {}, as the rule does", workload), candidates);
  AskForName(
      fmt::format("--hpa: there are {} autoscalers, and nothing tells which scales this load", candidates.size()),
      candidates);
}

}  // namespace foresail
