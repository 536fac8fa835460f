#pragma once

#include <string_view>

// Every metric that we export. Names and labels are a promise, and docs/reference/metrics.md must list each.
namespace foresail::metric {

struct Info {
  std::string_view name;  // A counter's ends in _total.
  std::string_view help;
};

// For each series.
inline constexpr Info kLoad{"foresail_load", "The live load."};
inline constexpr Info kLag{"foresail_lag_seconds", "How long ago the live load was, because its samples are late."};
inline constexpr Info kLoadInDoubt{"foresail_load_in_doubt", "1 for each reason not to take the live load as it is."};
inline constexpr Info kPredictedLoad{"foresail_predicted_load", "A bound of the forecast load, some time ahead."};
inline constexpr Info kPredictiveReplicas{"foresail_predictive_replicas", "The replicas that the forecast calls for."};
inline constexpr Info kReactiveReplicas{"foresail_reactive_replicas", "The replicas that the live load calls for."};
inline constexpr Info kBurst{"foresail_burst", "1 during a burst and for a minute after, else 0."};
inline constexpr Info kDesiredReplicas{"foresail_desired_replicas", "The replicas to run: scale on this."};
inline constexpr Info kCause{"foresail_decision_cause", "1 for what has set the desired replicas."};
inline constexpr Info kRecommendationMissing{"foresail_recommendation_missing",
                                             "1 if there is a live load but no recommendation, else 0."};
inline constexpr Info kState{"foresail_forecast_state", "1 for the current one of warming, ready and stale, else 0."};
inline constexpr Info kLastEvaluation{"foresail_last_evaluation_timestamp_seconds",
                                      "When the series' values were computed."};
inline constexpr Info kPlannedLoad{"foresail_planned_load", "The load that the predictive replicas are sized for."};
inline constexpr Info kTargetLoad{"foresail_target_load", "The load that one replica should carry."};
inline constexpr Info kMinReplicas{"foresail_min_replicas", "The fewest replicas that will be asked for."};
inline constexpr Info kMaxReplicas{"foresail_max_replicas", "The most replicas that will be asked for."};
inline constexpr Info kCurrentReplicas{"foresail_current_replicas", "The replicas that the workload is set to."};
inline constexpr Info kStartup{"foresail_startup_seconds", "How long a new replica is taken to need until it serves."};
inline constexpr Info kHold{"foresail_hold_seconds", "How long a count stays after it was last needed."};
inline constexpr Info kFloor{"foresail_floor_replicas",
                             "The replicas kept ready for surges that come with no warning."};
inline constexpr Info kPrice{"foresail_lateness_price",
                             "What late work is taken to cost, in replicas that would have done it."};
inline constexpr Info kObjectiveOutOfReach{
    "foresail_objective_out_of_reach",
    "1 if more of the load than the objective allows is late, on more than one day, else 0."};
inline constexpr Info kHistoryHeld{"foresail_history_held_seconds", "How much of the series' history is held."};
inline constexpr Info kModelWeight{"foresail_model_weight", "A model's share of the forecast."};
inline constexpr Info kError{"foresail_forecast_error", "The median forecast's recent mean absolute error."};
inline constexpr Info kNaiveError{"foresail_naive_error",
                                  "The recent mean absolute error of repeating the last value."};
inline constexpr Info kCoverage{"foresail_forecast_coverage_ratio", "How often a bound has held of late."};

// For each series with a capacity, or with a goal.
inline constexpr Info kCapacity{"foresail_capacity", "The most load that one replica can carry."};
inline constexpr Info kCapacitySource{"foresail_capacity_source", "1 for what a learnt capacity rests on."};
inline constexpr Info kSearchState{"foresail_capacity_search_state", "1 for what the search for capacity is doing."};
inline constexpr Info kCarried{"foresail_capacity_carried",
                               "The load that replicas have carried on more than one day."};
inline constexpr Info kKnee{"foresail_capacity_knee", "The load on each replica at which the goal gives way."};
inline constexpr Info kLoadPerReplica{"foresail_load_per_replica", "The live load on each ready replica."};
inline constexpr Info kGoalSignal{"foresail_goal_signal", "The value of the goal's query."};
inline constexpr Info kGoalLimit{"foresail_goal_limit", "What that must stay below."};

// For each series with a latency goal.
inline constexpr Info kSloLatency{"foresail_slo_latency_seconds",
                                  "The latency goal, or this series' part of its group's."};
inline constexpr Info kSloOutOfReach{"foresail_slo_out_of_reach",
                                     "1 if not even max replicas would meet the goal, else 0."};
inline constexpr Info kServiceTime{"foresail_twin_service_time_seconds", "The service time that the twin works with."};
inline constexpr Info kTwinReplicas{"foresail_twin_replicas", "The replicas that the twin takes to be serving."};
inline constexpr Info kTwinResponseTime{"foresail_twin_response_time_seconds", "The twin's mean response time."};
inline constexpr Info kTwinLatency{"foresail_twin_latency_seconds",
                                   "The twin's latency: the mean or the percentile, as in the goal."};
inline constexpr Info kTwinThroughput{"foresail_twin_throughput_per_second", "The requests that the twin completes."};
inline constexpr Info kTwinJobs{"foresail_twin_jobs", "The requests that wait or are being served in the twin."};
inline constexpr Info kTwinUtilisation{"foresail_twin_utilisation_ratio",
                                       "The share of the twin's capacity that is busy."};
inline constexpr Info kBreakingLoad{"foresail_twin_breaking_load",
                                    "The greatest load at which the serving replicas meet the goal."};
inline constexpr Info kTwinDrain{"foresail_twin_drain_seconds", "How long a backlog will go on breaking the goal."};
inline constexpr Info kObservedLatency{"foresail_twin_observed_latency_seconds", "The latency that was measured."};
inline constexpr Info kTwinError{"foresail_twin_latency_error_ratio",
                                 "The twin's latency less the observed one, as a share of that."};

// For each rule.
inline constexpr Info kHistoryNeeded{"foresail_history_needed_seconds",
                                     "How much history a series needs for a forecast."};
inline constexpr Info kInterval{"foresail_evaluation_interval_seconds", "How often the rule is evaluated."};
inline constexpr Info kRuleSeries{"foresail_rule_series", "The series that have a live load."};
inline constexpr Info kEvaluations{"foresail_evaluations_total", "Evaluations."};
inline constexpr Info kEvaluationFailures{"foresail_evaluation_failures_total", "Evaluations in which a read failed."};
inline constexpr Info kEvaluationsMissed{"foresail_evaluations_missed_total",
                                         "Evaluations skipped because the one before ran late."};
inline constexpr Info kEvaluationDuration{"foresail_last_evaluation_duration_seconds",
                                          "How long the last evaluation took."};
inline constexpr Info kReads{"foresail_reads_total", "Reads from the source."};
inline constexpr Info kReadFailures{"foresail_read_failures_total", "Reads that failed, retries and all."};
inline constexpr Info kReadDuration{"foresail_read_seconds_total", "Time spent reading from the source."};
inline constexpr Info kTrainings{"foresail_trainings_total", "Trainings completed."};
inline constexpr Info kTrainingDuration{"foresail_last_training_duration_seconds", "How long the last training took."};
inline constexpr Info kModelTimestamp{"foresail_model_timestamp_seconds",
                                      "The end of the history that the trained models saw."};
inline constexpr Info kStorageFailures{"foresail_storage_failures_total",
                                       "Models and checkpoints that could not be saved or loaded."};
inline constexpr Info kCheckpointSize{"foresail_checkpoint_size_bytes",
                                      "The size of the last checkpoint that was written."};
inline constexpr Info kCheckpointDuration{"foresail_checkpoint_duration_seconds", "How long that took to write."};

// For each placement.
inline constexpr Info kRouteWeight{"foresail_route_weight",
                                   "The share of a class's requests to a service that an instance should get."};
inline constexpr Info kPlacementLoad{"foresail_placement_load", "The load of a class that the plan is for."};
inline constexpr Info kPlacementLatency{"foresail_placement_latency_seconds", "A class's latency in the cost model."};
inline constexpr Info kPlacementImbalance{"foresail_placement_imbalance",
                                          "The variance of the machines' shares in use."};
inline constexpr Info kMachineUse{"foresail_placement_machine_use_ratio",
                                  "The share of a machine in use under the plan."};
inline constexpr Info kServerUtilisation{"foresail_placement_utilisation_ratio",
                                         "How busy an instance is under the plan."};
inline constexpr Info kPlacementShortages{"foresail_placement_shortages", "The resources that the plan is short of."};
inline constexpr Info kPlacementTimestamp{"foresail_placement_timestamp_seconds",
                                          "When the plan was last made or confirmed."};
inline constexpr Info kPlacementChanges{"foresail_placement_changes_total", "Evaluations that changed the weights."};
inline constexpr Info kPlacementFailures{"foresail_placement_failures_total", "Evaluations that could not plan."};

// For the process.
inline constexpr Info kBuild{"foresail_build_info", "1, with the version as a label."};
inline constexpr Info kTotalShards{"foresail_shards", "How many shards there are, with this one as a label."};
inline constexpr Info kReloadSuccessful{"foresail_config_last_reload_successful", "Whether the last reload succeeded."};
inline constexpr Info kReloadTimestamp{"foresail_config_last_reload_success_timestamp_seconds",
                                       "When the rules in use were loaded."};
inline constexpr Info kReloadFailures{"foresail_config_reload_failures_total", "Reloads that were refused."};
inline constexpr Info kCpu{"process_cpu_seconds_total", "User and system CPU time."};
inline constexpr Info kResidentMemory{"process_resident_memory_bytes", "Resident memory."};
inline constexpr Info kOpenFiles{"process_open_fds", "Open file descriptors."};
inline constexpr Info kStartTime{"process_start_time_seconds", "When the process started."};

}  // namespace foresail::metric
