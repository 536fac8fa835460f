#include "kubernetes/manifests/binding.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "kubernetes/manifests/broker.h"
#include "promql/local_expr.h"
#include "promql/total.h"
#include "rules/config/workload_path.h"
#include "series/error.h"

namespace foresail {
namespace {

// Best first. Beside an exported_ or destination_ label, the plain one is that of a proxy.
constexpr std::array kNamespaceLabels{"exported_namespace", "destination_workload_namespace", "namespace",
                                      "kubernetes_namespace", "k8s_namespace_name"};
constexpr std::array kNameLabels{"deployment",
                                 "statefulset",
                                 "replicaset",
                                 "workload",
                                 "destination_workload",
                                 "k8s_deployment_name",
                                 "k8s_statefulset_name",
                                 "app",
                                 "app_kubernetes_io_name",
                                 "exported_service",
                                 "service",
                                 "job"};
// Those of the above that a scrape gives to whatever it scrapes.
constexpr std::array kScrapeLabels{"app", "app_kubernetes_io_name", "service", "job"};

constexpr std::size_t kLongestScaledObjectName = 63;

// OpenTelemetry's k8s.namespace.name may reach Prometheus with its dots, or as k8s_namespace_name.
std::string Underscored(std::string label) {
  std::replace_if(
      label.begin(), label.end(), [](unsigned char c) { return !std::isalnum(c); }, '_');
  return label;
}

std::optional<WorkloadKind> KindNamedBy(const std::string& label) {
  const std::string plain = Underscored(label);
  if (plain == "k8s_statefulset_name") return KindOfLabel("statefulset");
  return KindOfLabel(plain);
}

LabelNames NamesIn(const Labels& labels) {
  LabelNames names;
  for (const Label& label : labels) names.insert(label.name);
  return names;
}

// Empty if there is none.
std::string PickLabel(const LabelNames& names, const std::string& chosen, std::span<const char* const> usual) {
  if (!chosen.empty()) return names.contains(chosen) ? chosen : "";
  for (const char* wanted : usual) {
    for (const std::string& name : names) {
      if (Underscored(name) == wanted) return name;
    }
  }
  return "";
}

Selection ParseSelection(const std::string& text) {
  if (text == "{}") return {};
  const std::optional<LocalExpr> selector = ParseLocalExpr(Tokenize(text));
  const auto is_equality = [](const Matcher& matcher) { return matcher.type() == Matcher::Type::kEqual; };
  if (!selector || !std::all_of(selector->matchers.begin(), selector->matchers.end(), is_equality)) {
    throw InputError(fmt::format(R"({} is not a list of labels; write it like {{service="web"}})", text));
  }
  Selection selection;
  for (const Matcher& matcher : selector->matchers) selection[matcher.name()] = matcher.value();
  return selection;
}

// Finds the workloads of one rule.
class Binder {
 public:
  Binder(const RuleConfig& rule, const WorkloadOptions& options, SeriesSource& source, Warnings& warnings)
      : rule_(rule),
        options_(options),
        source_(source),
        warnings_(warnings),
        shape_(ShapeOf(rule.expr)),
        load_labels_(shape_.labels.value_or(LabelsOfOpenExpr())),
        place_("rule " + QuotePromql(rule.name)) {}

  std::vector<Binding> Bind() {
    const std::optional<NamedWorkload> own = WithPlace(place_, [&] { return WorkloadNamedBy(rule_, options_.kind); });
    if (own && options_.workloads.empty()) return {BindOwn(*own)};
    std::vector<Binding> bindings;
    for (const NamedWorkload& workload : options_.workloads) {
      const bool is_own = own && own->target == workload.target;
      bindings.push_back(is_own ? BindOwn(workload.series ? workload : *own) : BindNamed(workload));
    }
    if (!bindings.empty()) return bindings;
    if (const std::optional<ScaleTarget> target = PinnedTarget()) return {BindNamed({*target})};
    return BindLive();
  }

 private:
  Binding NewBinding(const ScaleTarget& target) const {
    return {&rule_, target, {}, load_labels_, shape_.labels || live_};
  }

  // Whether the label is there because a broker was scraped, and the user has not vouched for it.
  bool IsBrokers(const std::string& label) const {
    if (label.empty() || label == options_.name_label || label == options_.namespace_label) return false;
    const QueueSigns signs = QueueSignsOf(rule_.expr, load_labels_);
    if (signs.written.contains(label)) return false;
    std::string name = NameLabel(load_labels_);
    if (name.empty()) name = NameLabel(NamesIn(shape_.pinned));
    const bool names_scraped = std::ranges::find(kScrapeLabels, Underscored(name)) != kScrapeLabels.end();
    return signs.broker_metrics || (signs.queue_label && names_scraped && name != options_.name_label);
  }

  std::string NamespaceLabel(const LabelNames& names) const {
    return PickLabel(names, options_.namespace_label, kNamespaceLabels);
  }
  std::string NameLabel(const LabelNames& names) const { return PickLabel(names, options_.name_label, kNameLabels); }

  // A misspelt label would select nothing, so that every workload would follow the largest.
  void CheckChosenLabels() const {
    const auto check = [&](std::string_view flag, const std::string& label) {
      if (label.empty() || load_labels_.contains(label) || !shape_.pinned.Get(label).empty()) return;
      Refuse(fmt::format("its series have no label {}; correct {}, or leave this rule out with --rule", label, flag));
    };
    check("--namespace-label", options_.namespace_label);
    check("--name-label", options_.name_label);
  }

  // Where no aggregation lists the labels, these are the ones that the series must have.
  LabelNames LabelsOfOpenExpr() const {
    LabelNames names(rule_.scale->match_on.begin(), rule_.scale->match_on.end());
    if (const std::optional<LocalExpr> local = ParseLocalExpr(Tokenize(rule_.expr))) {
      names.merge(NamesIn(shape_.pinned.Without(local->grouping.labels)));
    }
    names.erase(std::string(kMetricNameLabel));
    return names;
  }

  // Whether a namespace and a name are enough to pick a series, going by the rule's text alone.
  bool TextTellsLabels() const {
    const std::string name = NameLabel(load_labels_);
    return shape_.labels || (!NamespaceLabel(load_labels_).empty() && !name.empty() && name != "job");
  }

  // The labels in which the rule's series may differ.
  LabelNames FreeLabels() const {
    LabelNames free = load_labels_;
    std::erase_if(free, [&](const std::string& name) { return !shape_.pinned.Get(name).empty(); });
    return free;
  }

  std::optional<ScaleTarget> PinnedTarget() {
    // The count of one workload names it more surely than any label of its load.
    const auto* current = rule_.scale->current ? std::get_if<std::string>(&*rule_.scale->current) : nullptr;
    const Labels counted = current ? ShapeOf(*current).pinned : Labels{};
    const LabelNames names = NamesIn(counted);
    if (const auto kind = KindNamedBy(NameLabel(names)); kind && !NamespaceLabel(names).empty()) {
      return Respelt(
          {std::string(counted.Get(NamespaceLabel(names))), std::string(counted.Get(NameLabel(names))), *kind});
    }
    if (TextTellsLabels() && FreeLabels().empty()) return TargetOf({}, {});
    return std::nullopt;
  }

  Binding BindSelected(const ScaleTarget& target, const Selection& series) const {
    Binding binding = NewBinding(target);
    binding.series = series;
    for (const auto& [name, value] : series) {
      if (binding.load_labels.insert(name).second && shape_.labels) {
        Refuse(fmt::format("its series have no label {}; correct {}, or keep that label in expr", name,
                           options_.workloads.empty() ? "workload" : "--workload"));
      }
    }
    return binding;
  }

  // All the series of a rule for one workload are that workload's, unless a label names workloads as Kubernetes does.
  Binding BindOwn(const NamedWorkload& workload) {
    if (!workload.series && !TextTellsLabels()) ReadLiveIfThere();
    const std::string name = Underscored(NameLabel(load_labels_));
    const bool names_workloads = KindNamedBy(name) || name.starts_with("k8s_") || name.ends_with("workload");
    const bool selects = !options_.name_label.empty() || (names_workloads && (TextTellsLabels() || live_));
    Binding binding = workload.series || selects ? BindNamed(workload) : BindAllSeries(workload.target);
    binding.is_rules_own = true;
    return binding;
  }

  Binding BindAllSeries(const ScaleTarget& target) {
    Binding binding = NewBinding(target);
    for (const std::string& label : {NamespaceLabel(load_labels_), NameLabel(load_labels_)}) {
      if (const std::string_view pinned = shape_.pinned.Get(label); !pinned.empty()) binding.series[label] = pinned;
    }
    if (live_ ? live_->size() > 1 : !shape_.labels || !FreeLabels().empty()) {
      warnings_.Add(
          R"({}: {} follows the largest series of expr; to pick one, write `workload: 'NAMESPACE/NAME{{LABEL="VALUE"}}'`)",
          place_, target.ToString());
    }
    return binding;
  }

  Binding BindNamed(const NamedWorkload& workload) {
    if (workload.series) return BindSelected(workload.target, *workload.series);
    if (!TextTellsLabels()) ReadLive();
    CheckChosenLabels();
    Binding binding = NewBinding(workload.target);
    const auto select = [&](const std::string& label, const std::string& value) {
      const std::string_view pinned = shape_.pinned.Get(label);
      if (label.empty() || (pinned.empty() && IsBrokers(label))) return;
      binding.series[label] = pinned.empty() ? value : pinned;
    };
    select(NamespaceLabel(load_labels_), workload.target.name_space);
    select(NameLabel(load_labels_), workload.target.name);

    LabelNames others = FreeLabels();
    std::erase_if(others, [&](const std::string& name) { return binding.series.contains(name); });
    if (others.empty() || (live_ && live_->size() == 1)) return binding;
    if (!binding.series.contains(NameLabel(load_labels_))) {
      Refuse(
          fmt::format("no label tells which series is that of {}; name one of {} with --name-label, or write "
                      R"(--workload 'NAMESPACE/NAME{{LABEL="VALUE"}}')",
                      workload.target.ToString(), fmt::join(others, ", ")));
    }
    warnings_.Add("{}: series that differ only in {} are not added up: the largest counts", place_,
                  fmt::join(others, ", "));
    return binding;
  }

  std::vector<Binding> BindLive() {
    std::vector<Binding> bindings;
    std::map<ScaleTarget, Labels> taken;
    const std::vector<Labels>& live = ReadLive();
    CheckChosenLabels();
    for (const Labels& labels : live) {
      Binding binding = NewBinding(TargetOf(labels, load_labels_));
      if (const auto [first, is_new] = taken.emplace(binding.target, labels); !is_new) {
        Refuse(fmt::format(
            "{} and {} would both scale {}; make expr give one total for each workload, or pass --name-label or "
            "--workload",
            first->second.ToString(), labels.ToString(), binding.target.ToString()));
      }
      for (const std::string& label : {NamespaceLabel(load_labels_), NameLabel(load_labels_)}) {
        if (!label.empty()) binding.series[label] = labels.Get(label);
      }
      bindings.push_back(std::move(binding));
    }
    return bindings;
  }

  const std::vector<Labels>& ReadLive() {
    if (live_) return *live_;
    const std::string_view remedy = options_.workloads.empty()
                                        ? "name its workloads with --workload NAMESPACE/NAME"
                                        : R"(give each one's labels, as in --workload 'shop/web{service="web"}')";
    live_.emplace();
    try {
      for (GridSeries& series :
           source_.Read({rule_.expr, {WallClock(), rule_.interval, 1}, rule_.engine.max_series}, {})) {
        for (const char* metadata : {"__name__", "__type__", "__unit__"}) series.labels.Set(metadata, "");
        load_labels_.merge(NamesIn(series.labels));
        live_->push_back(std::move(series.labels));
      }
    } catch (const ReadError& error) {
      Refuse(fmt::format("its series cannot be listed ({}); {}", error.what(), remedy));
    }
    const bool has_stray = live_->size() > 1 || !StraySeriesProblem(rule_.expr).empty();
    if (has_stray && std::erase(*live_, Labels{}) > 0) {
      warnings_.Add("{}: {}. That series is left out", place_, kStraySeriesProblem);
    }
    if (live_->empty()) Refuse(fmt::format("expr matches no series now; {}", remedy));
    return *live_;
  }

  void ReadLiveIfThere() {
    try {
      ReadLive();
    } catch (const InputError&) {
      live_.reset();
    }
  }

  // What the labels in `names` do not tell is taken from those that expr pins.
  ScaleTarget TargetOf(const Labels& labels, const LabelNames& names) {
    const auto read = [&](std::string (Binder::*pick)(const LabelNames&) const) {
      if (const std::string name = (this->*pick)(names); !name.empty())
        return Label{name, std::string(labels.Get(name))};
      const std::string name = (this->*pick)(NamesIn(shape_.pinned));
      return Label{name, std::string(shape_.pinned.Get(name))};
    };
    const Label name = read(&Binder::NameLabel);
    Label name_space = read(&Binder::NamespaceLabel);
    if (IsBrokers(name.name)) RefuseBrokers(name);
    if (IsBrokers(name_space.name)) {
      if (options_.name_space.empty()) RefuseBrokers(name_space);
      name_space.value.clear();
    }
    ScaleTarget target{name_space.value, name.value, KindNamedBy(name.name).value_or(options_.kind)};
    if (target.name_space.empty()) target.name_space = options_.name_space;
    if (target.name_space.empty()) {
      target.name_space = "default";
      warnings_.Add("{}: no label gives a namespace, so it is `default`; to change that, pass --namespace", place_);
    }
    if (target.name.empty()) {
      target.name = rule_.name;
      warnings_.Add(
          "{}: no label names the workload, so it takes the rule's name; to change that, pass --workload or "
          "--name-label",
          place_);
    }
    return Respelt(target);
  }

  [[noreturn]] void RefuseBrokers(const Label& label) const {
    Refuse(fmt::format(
        "expr measures a queue, so {}={} tells where the broker was scraped, not what consumes from it; name the "
        "consumer with --workload NAMESPACE/NAME, or with `workload` under `scale`",
        label.name, QuotePromql(label.value)));
  }

  ScaleTarget Respelt(ScaleTarget target) {
    if (!IsNamespace(target.name_space)) target.name_space = Respell(target.name_space);
    if (!IsObjectName(target.name)) target.name = Respell(target.name);
    return target;
  }

  std::string Respell(const std::string& name) {
    std::string slug = Slug(name);
    warnings_.Add("{}: Kubernetes allows no name {}, so it is taken for {}; if that is wrong, pass --workload", place_,
                  QuotePromql(name), slug);
    return slug;
  }

  [[noreturn]] void Refuse(std::string_view cause_and_remedy) const {
    throw InputError(fmt::format("{}: {}", place_, cause_and_remedy));
  }

  const RuleConfig& rule_;
  const WorkloadOptions& options_;
  SeriesSource& source_;
  Warnings& warnings_;
  ExprShape shape_;
  LabelNames load_labels_;
  std::string place_;
  std::optional<std::vector<Labels>> live_;
};

std::vector<const RuleConfig*> ChooseRules(const Config& config, const WorkloadOptions& options) {
  std::set<std::string> wanted(options.rules.begin(), options.rules.end());
  std::vector<const RuleConfig*> rules;
  for (const RuleConfig& rule : config.rules) {
    if (rule.scale && (options.rules.empty() || wanted.erase(rule.name) > 0)) rules.push_back(&rule);
  }
  if (!wanted.empty()) {
    throw InputError(fmt::format("--rule: no rule named {} has a `scale` section; `foresail check` lists the rules",
                                 QuotePromql(*wanted.begin())));
  }
  if (rules.empty()) throw InputError("no rule scales anything; give one a section such as `scale: {target: 50}`");
  if (rules.size() > 1 && options.rules.empty() && !options.workloads.empty()) {
    throw InputError("--workload: several rules could scale it; name those that do with --rule");
  }
  return rules;
}

}  // namespace

NamedWorkload ParseWorkload(const std::string& text, const WorkloadKind& default_kind) {
  const std::optional<WorkloadPath> path = SplitWorkloadPath(text);
  if (!path) throw InputError(fmt::format("{} has no namespace; write [KIND/]NAMESPACE/NAME", QuotePromql(text)));
  NamedWorkload workload;
  if (!path->selection.empty()) workload.series = ParseSelection(path->selection);
  workload.target.name = CheckObjectName(path->name);
  workload.target.name_space = CheckNamespace(path->name_space);
  workload.target.kind = path->kind ? ParseKind(*path->kind) : default_kind;
  return workload;
}

std::optional<NamedWorkload> WorkloadNamedBy(const RuleConfig& rule, const WorkloadKind& default_kind) {
  if (!rule.scale || rule.scale->names.workload.empty()) return std::nullopt;
  const KubernetesNames& names = rule.scale->names;
  if (!names.hpa.empty()) WithPlace("hpa", [&] { CheckObjectName(names.hpa); });
  if (!names.scaled_object.empty()) WithPlace("scaled_object", [&] { CheckObjectName(names.scaled_object); });
  if (names.scaled_object.size() > kLongestScaledObjectName) {
    throw InputError(
        fmt::format("scaled_object: KEDA allows {} characters; copy the name from `kubectl get scaledobject`",
                    kLongestScaledObjectName));
  }
  return WithPlace("workload", [&] { return ParseWorkload(names.workload, default_kind); });
}

std::vector<Binding> BindWorkloads(const Config& config, const WorkloadOptions& options, SeriesSource& source,
                                   Warnings& warnings) {
  std::set<ScaleTarget> named;
  for (const NamedWorkload& workload : options.workloads) {
    if (named.insert(workload.target).second) continue;
    throw InputError(fmt::format("--workload: {} is given twice; remove one", workload.target.ToString()));
  }
  std::vector<Binding> bindings;
  for (const RuleConfig* rule : ChooseRules(config, options)) {
    for (Binding& binding : Binder(*rule, options, source, warnings).Bind()) bindings.push_back(std::move(binding));
  }
  return bindings;
}

}  // namespace foresail
