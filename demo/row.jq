# Turns Prometheus's answer into the cells of a row, separated by tabs. A dash stands for a value that is not known.

def series($name): .data.result[] | select(.metric.__name__ == "foresail_" + $name);
def number: .value[1] | tonumber;
def short: if . >= 100 or . == 0 then round else pow(10; 2 - (log10 | floor)) as $scale | (. * $scale | round) / $scale end;
def percent: "\(. * 100 | round)%";

([series("model_weight")] | sort_by(-number)) as $models
| [
    (first(series("load") | number | short) // "-"),
    (first(series("predicted_load") | select(.metric.ahead == "5m" and .metric.bound == "p50") | number | short) // "-"),
    (first(series("predictive_replicas") | number) // "-"),
    (first(series("reactive_replicas") | number) // "-"),
    (first(series("desired_replicas") | number) // "-"),
    (first(series("burst") | if number == 1 then "yes" else "no" end) // "-"),
    # The leading model, and the linear one once it is trained.
    ($models[:1] + ($models[1:] | map(select(.metric.model == "linear")))
      | map("\(.metric.model) \(number | percent)") | join(", ") | if . == "" then "-" else . end)
  ]
| @tsv
