#pragma once

#include <vector>

#include "scaling/proposal.h"
#include "scaling/queueing/net/drain.h"
#include "series/labels.h"

namespace foresail {

// What one replica carries, where there is no model of its queue. At least one is given.
struct Rating {
  std::optional<double> target;
  std::optional<double> capacity;

  double Target() const { return target ? *target : *capacity; }
  double Capacity() const { return capacity ? *capacity : *target / kUsualUtilisation; }
};

// What `whatif` is asked about one deployment.
struct Question {
  double load = 0;
  Slo slo{.latency = 0};         // 0 is no goal, and then there are `replicas`.
  std::optional<Rating> rating;  // In place of that. Then the latency and the way there are not known.
  double objective = 0.99;
  std::optional<int> replicas;
  int min = 1;
  int max = kMostReplicas;
  std::optional<int> places;
  bool by_net = false;

  // With `ready`, it also asks about the way there.
  std::optional<int> ready;
  std::optional<double> busy;
  std::optional<double> backlog;
  double startup = 120;
  double shutdown = 0;
  bool exponential = false;
  bool transient_required = false;  // Otherwise one that is too large is left out.
};

// The steady state at one count.
struct AtCount {
  int replicas = 0;
  Performance performance;
  double latency = 0;  // The mean or the percentile. Infinite if overloaded.
  double lost = 0;     // The share of requests that find the queue full.
  std::optional<bool> meets_goal;
  std::optional<double> breaking_load;
};

struct Answer {
  AtCount chosen;
  std::vector<AtCount> neighbours;  // With the chosen count among them.
  std::optional<Rescaling> rescaling;
  std::optional<Drain> drain;
  std::string why_no_drain;
};

// A deployment, and its answer or why it has none.
struct Inquiry {
  Labels labels;
  Question question;
  std::optional<Answer> answer;
  std::string problem;
};

// Throws InputError if there is no answer, with the reason and the remedy.
Answer AnswerQuestion(const Question& question, Budget& budget);

}  // namespace foresail
