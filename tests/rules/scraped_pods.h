#pragma once

#include <functional>

#include "remote_read/arrivals.h"
#include "remote_read/evaluator.h"
#include "tests/support/generated_load.h"

namespace foresail {

// One pod's counter requests_total, as a server stores it.
struct Pod {
  std::string app = "web";
  std::function<double(Timestamp)> rate;
  Duration spacing = std::chrono::seconds(15);
  Duration lateness{};
  Timestamp unscraped_from = Timestamp::max();
  Timestamp unscraped_to = Timestamp::max();
  Timestamp slips_at = Timestamp::max();  // The next sample is 1 below the last.
};

// Computes queries of that counter from raw samples, as remote read does, and passes any other on.
class ScrapedPods final : public SeriesSource {
 public:
  // The samples begin at `first`. `now` must outlive it.
  ScrapedPods(std::shared_ptr<SeriesSource> others, Timestamp first, const Timestamp& now)
      : others_(std::move(others)), first_(first), now_(now) {}

  std::vector<GridSeries> Read(const Query& query, const std::stop_token& stop) override {
    if (query.expr.find("requests_total") == std::string::npos) return others_->Read(query, stop);
    const LocalExpr expr = ParseLocalExpr(Tokenize(query.expr)).value();
    Evaluator evaluator(expr, {}, kLookback, query.grid, query.max_series, query.count_terms);
    Select(Sampler(expr, {}, kLookback, query.grid).first(), query.grid.Last(),
           std::bind_front(&Evaluator::Add, &evaluator));
    return std::move(evaluator).Finish().Series();
  }

  std::vector<Arrivals> ReadArrivals(const ArrivalsQuery& query, const std::stop_token& /*stop*/) override {
    ArrivalsTally tally(query, kLookback);
    Select(tally.first(), query.now, std::bind_front(&ArrivalsTally::Add, &tally));
    return std::move(tally).Finish();
  }

  std::optional<ValuesAndArrivals> ReadTogether(const Query& values, const ArrivalsQuery& arrivals,
                                                const std::stop_token& stop) override {
    ++reads_together;
    return ValuesAndArrivals{Read(values, stop), ReadArrivals(arrivals, stop)};
  }

  std::vector<Pod> pods;
  int reads_together = 0;
  Duration clock_ahead{};  // Of the rule's, which `now` is.

 private:
  static constexpr Duration kLookback = std::chrono::minutes(5);

  void Select(Timestamp first, Timestamp last, const std::function<void(Labels, std::vector<Sample>&)>& take) {
    totals_.resize(pods.size());
    for (std::size_t i = 0; i < pods.size(); ++i) {
      const Pod& pod = pods[i];
      std::vector<Sample>& totals = totals_[i];
      if (totals.empty()) totals.push_back({first_ + static_cast<int>(i) * std::chrono::milliseconds(1700), 1e9});
      for (Timestamp time; (time = totals.back().time + pod.spacing) <= now_ - clock_ahead;) {
        totals.push_back({time, totals.back().value + pod.rate(time) * Seconds(pod.spacing)});
      }
      std::vector<Sample> samples;
      auto total = std::partition_point(totals.begin(), totals.end(), [&](const Sample& s) { return s.time < first; });
      for (; total != totals.end() && total->time <= std::min(last, now_ - clock_ahead - pod.lateness); ++total) {
        if (total->time >= pod.unscraped_from && total->time < pod.unscraped_to) continue;
        const bool slips = total->time >= pod.slips_at && total->time - pod.spacing < pod.slips_at;
        samples.push_back({total->time, slips ? std::prev(total)->value - 1 : total->value});
      }
      take({{"app", pod.app}, {"pod", std::to_string(i)}}, samples);
    }
  }

  std::shared_ptr<SeriesSource> others_;
  Timestamp first_;
  const Timestamp& now_;
  std::vector<std::vector<Sample>> totals_;  // For each pod.
};

}  // namespace foresail
