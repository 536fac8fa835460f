#include "rules/live/learn_once.h"

#include "rules/live/history_loader.h"

namespace foresail {

Engine LearnOnce(const RuleConfig& rule, SeriesSource& source, Timestamp now, std::span<LiveSample> samples) {
  Engine engine(rule.engine);
  if (!rule.engine.Learns()) return engine;
  RuleReader reader(rule, source);
  HistoryLoader loader(rule, reader, std::bind_front(&Engine::Record, &engine));
  while (loader.IsBehind(now)) loader.LoadSlice(now, samples.size(), {});
  engine.CompleteHistory(loader.WholeStepsAt(now));
  for (LiveSample& sample : samples) engine.Complete(sample);
  return engine;
}

}  // namespace foresail
