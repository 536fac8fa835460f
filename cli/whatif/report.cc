#include "cli/whatif/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/table.h"
#include "io/json.h"
#include "scaling/queueing/notation.h"

namespace foresail {
namespace {

std::string Replicas(int count) { return fmt::format("{} replica{}", count, count == 1 ? "" : "s"); }
std::string Percent(double share) { return fmt::format("{:.3g}%", std::round(1e6 * share) / 1e4); }

void PrintVerdict(const Question& question, const AtCount& chosen) {
  const std::string load =
      fmt::format("{:.6g} requests a second of {}", question.load, FormatLatency(question.slo.service.time));
  const std::string latency =
      fmt::format("a {} of {}", NameOfLatency(question.slo.percentile), FormatLatency(chosen.latency));
  const std::string goal = FormatLatency(question.slo.latency);
  if (!question.replicas) {
    fmt::print("{} need {} for a goal of {}, and then have {}.\n", load, Replicas(chosen.replicas), goal, latency);
  } else if (!chosen.meets_goal) {
    fmt::print("{} on {} have {}.\n", load, Replicas(chosen.replicas), latency);
  } else {
    fmt::print("{} on {} have {}. The goal of {} is {}.\n", load, Replicas(chosen.replicas), latency, goal,
               *chosen.meets_goal ? "met" : "missed");
  }
}

void PrintNeighbours(const Question& question, const Answer& answer) {
  std::vector<std::vector<std::string>> rows{{"", "REPLICAS", "LATENCY", "UTILISATION", "JOBS"}};
  if (question.places) rows.front().emplace_back("LOST");
  if (answer.chosen.meets_goal) rows.front().insert(rows.front().end(), {"BREAKING LOAD", "GOAL"});
  for (const AtCount& outcome : answer.neighbours) {
    const bool keeps_up = std::isfinite(outcome.latency);
    std::vector<std::string>& row = rows.emplace_back();
    row = {outcome.replicas == answer.chosen.replicas ? ">" : "", std::to_string(outcome.replicas),
           keeps_up ? FormatLatency(outcome.latency) : "overloaded", Percent(outcome.performance.utilisation),
           keeps_up ? fmt::format("{:.1f}", outcome.performance.jobs) : "-"};
    if (question.places) row.push_back(Percent(outcome.lost));
    if (!outcome.meets_goal) continue;
    row.insert(row.end(), {fmt::format("{:.2f}", *outcome.breaking_load), *outcome.meets_goal ? "met" : "missed"});
  }
  PrintTable(rows);
}

void PrintRated(const Question& question, const Answer& answer) {
  const Rating& rating = *question.rating;
  const bool has_target = rating.target.has_value();
  fmt::print("A load of {:.6g} {} {} at a {} of {:g} each, and takes {} of their capacity.\n", question.load,
             question.replicas ? "is on" : "needs", Replicas(answer.chosen.replicas),
             has_target ? "target" : "capacity", rating.Target(), Percent(answer.chosen.performance.utilisation));
  if (!has_target && !question.replicas) fmt::print("This plans no margin, whereas `serve` does.\n");
  fmt::print("\n");
  std::vector<std::vector<std::string>> rows{{"", "REPLICAS", "LOAD EACH", "UTILISATION", "BREAKING LOAD", "GOAL"}};
  for (const AtCount& outcome : answer.neighbours) {
    rows.push_back({outcome.replicas == answer.chosen.replicas ? ">" : "", std::to_string(outcome.replicas),
                    fmt::format("{:.4g}", question.load / outcome.replicas), Percent(outcome.performance.utilisation),
                    fmt::format("{:.2f}", *outcome.breaking_load), *outcome.meets_goal ? "met" : "missed"});
  }
  PrintTable(rows);
}

void PrintTransient(const Rescaling& plan, const Answer& answer) {
  fmt::print("\nFrom {} ready and {:.0f} waiting", plan.ready, plan.backlog);
  if (plan.replicas != plan.ready) {
    fmt::print(", with {} {} {}", std::abs(plan.replicas - plan.ready), plan.replicas > plan.ready ? "more" : "fewer",
               plan.delay > 0 ? "after " + FormatLatency(plan.delay) : "at once");
    if (plan.exponential && plan.delay > 0) fmt::print(" on average");
  }
  if (!answer.drain) return fmt::print(": not worked out, as {}.\n", answer.why_no_drain);
  fmt::print(":\nthe backlog peaks at {:.0f}, and the {} is within {} {}.\n", answer.drain->peak_backlog,
             NameOfLatency(plan.slo.percentile), FormatLatency(answer.drain->latency),
             answer.drain->seconds > 0 ? "after " + FormatLatency(answer.drain->seconds) : "all along");
  if (plan.slo.service.variation != 1)
    fmt::print("That takes the service time to be exponential, whatever its variation.\n");
}

void WriteMeans(std::int64_t replicas, const Performance& performance, JsonWriter& json) {
  json.Field("replicas", replicas);
  json.Field("response_time_seconds", performance.response_time);
  json.Field("throughput_per_second", performance.throughput);
  json.Field("jobs", performance.jobs);
}

void WriteOutcome(const AtCount& outcome, JsonWriter& json) {
  WriteMeans(outcome.replicas, outcome.performance, json);
  json.Field("latency_seconds", outcome.latency);
  json.Field("utilisation", outcome.performance.utilisation);
  json.Field("lost_share", outcome.lost);
  json.Field("meets_goal", outcome.meets_goal);
  json.Field("breaking_load", outcome.breaking_load);
}

void WriteAnswer(const Question& question, const Answer& answer, JsonWriter& json) {
  WriteOutcome(answer.chosen, json);
  json.Field("rate", question.load);
  json.Field("service_time_seconds", question.rating ? std::nullopt : std::optional(question.slo.service.time));
  if (question.rating) {
    json.Field("target", question.rating->target);
    json.Field("capacity", question.rating->Capacity());
  }
  json.Field("goal_seconds", question.slo.latency > 0 ? std::optional(question.slo.latency) : std::nullopt);
  json.Key("neighbours").Objects(answer.neighbours, [&](const AtCount& outcome) { WriteOutcome(outcome, json); });
  if (!answer.rescaling) return;
  json.Key("transient").Object([&] {
    json.Field("ready", answer.rescaling->ready);
    json.Field("backlog", answer.rescaling->backlog);
    json.Field("delay_seconds", answer.rescaling->delay);
    if (!answer.drain) return json.Field("problem", answer.why_no_drain);
    json.Field("drain_seconds", answer.drain->seconds);
    json.Field("drained_latency_seconds", answer.drain->latency);
    json.Field("peak_backlog", answer.drain->peak_backlog);
  });
}

// As the paper sums deployments: the jobs and the throughputs, and then Little's law.
void WriteTotals(std::span<const Inquiry> inquiries, JsonWriter& json) {
  std::int64_t replicas = 0;
  Performance total;
  for (const Inquiry& inquiry : inquiries) {
    if (!inquiry.answer) return;
    replicas += inquiry.answer->chosen.replicas;
    total.jobs += inquiry.answer->chosen.performance.jobs;
    total.throughput += inquiry.answer->chosen.performance.throughput;
  }
  total.response_time = total.jobs / total.throughput;
  WriteMeans(replicas, total, json);
}

void PrintObject(const auto& write_fields) {
  JsonWriter json;
  json.Object([&] { write_fields(json); });
  fmt::print("{}\n", json.Text());
}

}  // namespace

void PrintAnswer(const Question& question, const Answer& answer) {
  if (question.rating) return PrintRated(question, answer);
  PrintVerdict(question, answer.chosen);
  fmt::print("\n");
  PrintNeighbours(question, answer);
  if (answer.rescaling) PrintTransient(*answer.rescaling, answer);
}

void PrintAnswerAsJson(const Question& question, const Answer& answer) {
  PrintObject([&](JsonWriter& json) { WriteAnswer(question, answer, json); });
}

void PrintInquiries(std::span<const Inquiry> inquiries) {
  for (const Inquiry& inquiry : inquiries) {
    fmt::print("{}{}\n", &inquiry == inquiries.data() ? "" : "\n", inquiry.labels.ToString());
    inquiry.answer ? PrintAnswer(inquiry.question, *inquiry.answer) : fmt::print("No answer.\n");
  }
}

void PrintInquiriesAsJson(std::span<const Inquiry> inquiries) {
  PrintObject([&](JsonWriter& json) {
    WriteTotals(inquiries, json);
    json.Key("series").Objects(inquiries, [&](const Inquiry& inquiry) {
      json.Field("labels", inquiry.labels);
      inquiry.answer ? WriteAnswer(inquiry.question, *inquiry.answer, json) : json.Field("problem", inquiry.problem);
    });
  });
}

}  // namespace foresail
