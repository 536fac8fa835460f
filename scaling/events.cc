#include "scaling/events.h"

namespace foresail {

EventEffect EffectOf(std::span<const Event> events, Timestamp from, Timestamp to) {
  EventEffect effect;
  for (const Event& event : events) {
    const auto* weekly = std::get_if<WeeklyTime>(&event.start);
    const Timestamp start = weekly ? weekly->LatestBy(to) : std::get<Timestamp>(event.start);
    if (start > to || start + event.length <= from) continue;
    if (event.min > (effect.with_min ? effect.with_min->min : 0)) effect.with_min = &event;
    const bool counts = event.factor > 1 || (event.factor < 1 && start <= from && to < start + event.length);
    if (!counts || (effect.with_factor && event.factor <= effect.with_factor->factor)) continue;
    effect.with_factor = &event;
    effect.factor_start = start;
    effect.factor_is_usual = weekly && 2 * weekly->days.count() > weekly->days.size();
  }
  return effect;
}

}  // namespace foresail
