#include "kubernetes/manifests/binding.h"

#include <gmock/gmock.h>

#include "tests/support/refusal.h"

namespace foresail {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class BindWorkloadsTest : public testing::Test, public SeriesSource {
 public:
  std::vector<GridSeries> Read(const Query& /*query*/, const std::stop_token& /*stop*/) override {
    if (!live) throw ReadError(ReadError::Kind::kUnreachable, "no server");
    std::vector<GridSeries> series;
    for (const Labels& labels : *live) series.push_back({labels, {1}});
    return series;
  }

  // Each binding as its target and its series.
  std::vector<std::string> Bind(const std::string& expr, std::initializer_list<const char*> workloads = {}) {
    Config config;
    config.rules.push_back({.name = "My rule", .expr = expr, .scale = scale});
    options.workloads.clear();
    for (const char* workload : workloads) options.workloads.push_back(ParseWorkload(workload, {}));
    std::vector<std::string> found;
    for (const Binding& binding : BindWorkloads(config, options, *this, warnings)) {
      found.push_back(binding.target.ToString() + Selector("", binding.series));
    }
    return found;
  }

  std::optional<std::vector<Labels>> live;
  WorkloadSettings scale;
  WorkloadOptions options;
  Warnings warnings;
};

TEST_F(BindWorkloadsTest, ReadsPinsWithoutAServer) {
  EXPECT_THAT(Bind(R"(sum(rate(x{namespace="a", statefulset="db"}[1m])))"), ElementsAre("StatefulSet a/db"));
  EXPECT_THAT(Bind(R"(x{namespace="a", app="web"})"), ElementsAre(R"(Deployment a/web{app="web", namespace="a"})"));
  EXPECT_EQ(warnings.Text(), "");
}

TEST_F(BindWorkloadsTest, BelievesCurrentOverTheLoad) {
  scale.current = R"(max(kube_deployment_spec_replicas{namespace="a", deployment="worker"}))";
  EXPECT_THAT(Bind(R"(sum by (app) (x{app="broker"}))"), ElementsAre(R"(Deployment a/worker{app="broker"})"));
}

TEST_F(BindWorkloadsTest, FallsBackOnTheRulesName) {
  EXPECT_THAT(Bind("sum(x)"), ElementsAre("Deployment default/my-rule"));
  EXPECT_THAT(warnings.Text(), HasSubstr("takes the rule's name"));
}

TEST_F(BindWorkloadsTest, AsksTheServerIfTheSeriesMayDiffer) {
  const std::string expr = R"(sum by (deployment) (x{namespace="a", job="pods"}))";
  EXPECT_THAT(RefusalOf([&] { Bind(expr); }), HasSubstr("(no server); name its workloads with --workload"));
  live.emplace();
  EXPECT_THAT(RefusalOf([&] { Bind(expr); }), HasSubstr("matches no series now; name its workloads with --workload"));
  live = {Labels{{"deployment", "api"}}, Labels{{"deployment", "web"}}};
  EXPECT_THAT(Bind(expr),
              ElementsAre(R"(Deployment a/api{deployment="api"})", R"(Deployment a/web{deployment="web"})"));
}

TEST_F(BindWorkloadsTest, RefusesTwoSeriesForOneWorkload) {
  live = {Labels{{"app", "web"}, {"pod", "1"}}, Labels{{"app", "web"}, {"pod", "2"}}};
  EXPECT_THAT(RefusalOf([&] { Bind("x"); }), HasSubstr("would both scale Deployment default/web"));
}

TEST_F(BindWorkloadsTest, PicksTheSeriesOfANamedWorkload) {
  const std::string expr = "sum by (backend) (x)";
  EXPECT_THAT(RefusalOf([&] { Bind(expr, {"a/web"}); }), HasSubstr("name one of backend with --name-label"));
  EXPECT_THAT(Bind(expr, {R"(argoproj.io/v1alpha1/Rollout/a/web{backend="w/1"})"}),
              ElementsAre(R"(Rollout a/web{backend="w/1"})"));
  options.name_label = "backend";
  EXPECT_THAT(Bind(expr, {"statefulset/a/web"}), ElementsAre(R"(StatefulSet a/web{backend="web"})"));
}

TEST_F(BindWorkloadsTest, NeverGuessesTheLabelsOfARecordedSeries) {
  EXPECT_THAT(RefusalOf([&] { Bind("a:b", {"a/web"}); }), HasSubstr("give each one's labels"));
  scale.match_on = {"namespace", "workload"};
  EXPECT_THAT(Bind("a:b", {"a/web"}), ElementsAre(R"(Deployment a/web{namespace="a", workload="web"})"));
}

TEST_F(BindWorkloadsTest, RefusesALabelThatTheSeriesLack) {
  EXPECT_THAT(RefusalOf([&] { Bind("sum(x)", {R"(a/web{app="web"})"}); }),
              HasSubstr("no label app; correct --workload"));
  options.name_label = "backnd";
  live = {Labels{{"backend", "web"}}};
  EXPECT_THAT(RefusalOf([&] { Bind("sum by (backend) (x)"); }), HasSubstr("no label backnd; correct --name-label"));
}

TEST_F(BindWorkloadsTest, NeverTakesABrokersLabelsForTheWorkload) {
  live = {Labels{{"namespace", "mq"}, {"service", "mq"}, {"statefulset", "mq"}, {"queue", "mail"}}};
  for (const char* expr : {"rabbitmq_queue_messages", R"(sum(kafka_consumergroup_lag{namespace="mq"}))",
                           R"(sum(backlog{job="mq", topic="mail"}))"}) {
    EXPECT_THAT(RefusalOf([&] { Bind(expr); }), HasSubstr("name the consumer with --workload")) << expr;
  }
  EXPECT_THAT(Bind("rabbitmq_queue_messages", {"a/mailer"}), ElementsAre("Deployment a/mailer"));
  live->push_back({{"namespace", "mq"}, {"service", "mq"}, {"queue", "post"}});
  EXPECT_THAT(RefusalOf([&] { Bind("rabbitmq_queue_messages", {"a/mailer"}); }), HasSubstr("no label tells which"));
}

TEST_F(BindWorkloadsTest, BelievesTheLabelsOfAQueueThatAreNoScrapes) {
  EXPECT_THAT(Bind(R"(sum(backlog{queue="mail", namespace="a", deployment="mailer"}))"),
              ElementsAre("Deployment a/mailer"));
  options.name_space = "a";
  EXPECT_THAT(Bind(R"(label_replace(sum(nsq_depth{namespace="mq"}), "app", "mailer", "", ""))"),
              ElementsAre(R"(Deployment a/mailer{app="mailer"})"));
  options.name_label = "queue";
  live = {Labels{{"namespace", "mq"}, {"queue", "mail"}}};
  EXPECT_THAT(Bind("nsq_depth"), ElementsAre(R"(Deployment a/mail{namespace="mq", queue="mail"})"));
}

TEST_F(BindWorkloadsTest, ReadsOpenTelemetrysLabelsWithTheirDots) {
  EXPECT_THAT(Bind(R"(sum(x{"k8s.namespace.name"="a", "k8s.statefulset.name"="db"}))"),
              ElementsAre("StatefulSet a/db"));
  live = {Labels{{"k8s.namespace.name", "a"}, {"k8s.deployment.name", "web"}, {"job", "a/web"}}};
  EXPECT_THAT(Bind("x"), ElementsAre(R"(Deployment a/web{"k8s.deployment.name"="web", "k8s.namespace.name"="a"})"));
  EXPECT_EQ(warnings.Text(), "");
}

TEST_F(BindWorkloadsTest, TakesTypeAndUnitForNoLabelsOfASeries) {
  live = {Labels{{"__type__", "gauge"}, {"__unit__", "bytes"}, {"namespace", "a"}, {"app", "web"}},
          Labels{{"__type__", "gauge"}, {"namespace", "a"}, {"app", "api"}}};
  EXPECT_THAT(Bind("x", {"a/web"}), ElementsAre(R"(Deployment a/web{app="web", namespace="a"})"));
  EXPECT_EQ(warnings.Text(), "");
}

TEST_F(BindWorkloadsTest, TakesTheRulesWorkloadUnlessAFlagNamesAnother) {
  scale.names.workload = "argoproj.io/v1alpha1/Rollout/a/web";
  EXPECT_THAT(Bind("sum(x)"), ElementsAre("Rollout a/web"));
  EXPECT_THAT(Bind("sum by (namespace, deployment) (x)"),
              ElementsAre(R"(Rollout a/web{deployment="web", namespace="a"})"));
  EXPECT_THAT(Bind("sum(x)", {"b/api"}), ElementsAre("Deployment b/api"));
  live = {Labels{{"namespace", "proxies"}, {"service", "a-web-80"}}};
  EXPECT_THAT(Bind("x"), ElementsAre("Rollout a/web"));
  live = {Labels{{"deployment", "api"}}, Labels{{"deployment", "web"}}};
  EXPECT_THAT(Bind("a:b"), ElementsAre(R"(Rollout a/web{deployment="web"})"));
  EXPECT_EQ(warnings.Text(), "");
  live.reset();
  EXPECT_THAT(Bind("a:b"), ElementsAre("Rollout a/web"));
  EXPECT_THAT(warnings.Text(), HasSubstr("follows the largest series"));
}

TEST(ParseWorkload, RefusesWhatKubernetesWould) {
  const std::pair<const char*, const char*> cases[] = {
      {"web", "has no namespace"},         {"a/Web", "cannot be a name"},
      {"a/", "cannot be a name"},          {"a.b/web", "cannot be a namespace"},
      {"Job/a/web", "the kind cannot be"}, {R"(a/web{app=~"w.*"})", "not a list of labels"},
  };
  for (const auto& c : cases) EXPECT_THAT(RefusalOf([&] { ParseWorkload(c.first, {}); }), HasSubstr(c.second));
}

TEST(UniqueSlug, IsValidShortEnoughAndKeepsTextsApart) {
  std::set<std::string> slugs;
  for (const std::string& text : {std::string(), std::string("-"), std::string("a b"), std::string("a-b"),
                                  std::string("\xff"), std::string(300, 'x'), std::string(301, 'x')}) {
    const std::string slug = UniqueSlug(text, 54);
    EXPECT_TRUE(IsNamespace(slug) && slug.size() <= 54 && slugs.insert(slug).second) << slug;
  }
}

}  // namespace
}  // namespace foresail
