# For `promtool test rules`. Each alert has a case in which it fires, once for two replicas, and one in which it is quiet.
rule_files: [../alerts.yml]
tests:
  - name: one replica is down, then both
    interval: 1m
    input_series:
      - {series: 'up{job="fs", instance="a"}', values: 1x9 0x30}
      - {series: 'up{job="fs", instance="b"}', values: 1x19 0x20}
      - {series: 'up{job="node", instance="c"}', values: 0x40}
      - {series: 'foresail_build_info{job="fs", instance="a"}', values: 1x9 stale}
      - {series: 'foresail_build_info{job="fs", instance="b"}', values: 1x19 stale}
    alert_rule_test:
      - {alertname: ForesailDown, eval_time: 19m, exp_alerts: []}
      - alertname: ForesailDown
        eval_time: 26m
        exp_alerts:
          - exp_labels: {severity: critical, job: fs}
            exp_annotations: &down
              summary: No Foresail replica can be scraped.
              description: Workloads scale on their fallback, which neither looks ahead nor scales down.
              runbook: docs/alerts.md#foresaildown

  - name: the pods are gone, and their targets with them
    interval: 1m
    input_series:
      - {series: 'up{job="fs", instance="a"}', values: 1x9 stale}
      - {series: 'foresail_build_info{job="fs", instance="a"}', values: 1x9 stale}
    alert_rule_test:
      - {alertname: ForesailDown, eval_time: 13m, exp_alerts: []}
      - {alertname: ForesailDown, eval_time: 16m, exp_alerts: [{exp_labels: {severity: critical}, exp_annotations: *down}]}

  - name: one replica of a shard goes, and then the other
    interval: 1m
    input_series:
      - {series: 'foresail_shards{job="fs", instance="a", shard="0"}', values: 2x30}
      - {series: 'foresail_shards{job="fs", instance="b", shard="0"}', values: 2x30}
      - {series: 'foresail_shards{job="fs", instance="c", shard="1"}', values: 2x4 stale}
      - {series: 'foresail_shards{job="fs", instance="d", shard="1"}', values: 2x14 stale}
    alert_rule_test:
      - {alertname: ForesailShardMissing, eval_time: 14m, exp_alerts: []}
      - alertname: ForesailShardMissing
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: critical, job: fs}
            exp_annotations:
              summary: A Foresail shard has no replica that can be scraped.
              description: "Shards missing: 1. Their workloads scale on their fallback."
              runbook: docs/alerts.md#foresailshardmissing

  - name: a reload is refused, and later mended
    interval: 1m
    input_series:
      - {series: 'foresail_config_last_reload_successful{instance="a", pod="a"}', values: 1x4 0x9 1x9}
      - {series: 'foresail_config_last_reload_successful{instance="b", pod="b"}', values: 1x4 0x9 1x9}
    alert_rule_test:
      - {alertname: ForesailReloadFailed, eval_time: 16m, exp_alerts: []}
      - alertname: ForesailReloadFailed
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Foresail refused its rule file.
              description: The old rules run on, but a restart would fail.
              runbook: docs/alerts.md#foresailreloadfailed

  - name: an odd read fails, then half of them
    interval: 1m
    input_series:
      - {series: 'foresail_reads_total{rule="r", instance="a"}', values: 0+8x60}
      - {series: 'foresail_reads_total{rule="r", instance="b"}', values: 0+8x60}
      - {series: 'foresail_read_failures_total{rule="r", cause="rejected", instance="a"}', values: 0x60}
      - {series: 'foresail_read_failures_total{rule="r", cause="unreachable", instance="a"}', values: 0+0.25x30 8+4x29}
      - {series: 'foresail_read_failures_total{rule="r", cause="unreachable", instance="b"}', values: 0x30 0+4x29}
    alert_rule_test:
      - {alertname: ForesailSourceFailing, eval_time: 30m, exp_alerts: []}
      - alertname: ForesailSourceFailing
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: warning, rule: r, cause: unreachable}
            exp_annotations:
              summary: Foresail cannot read its source.
              description: 50% of the reads of rule r fail as unreachable.
              runbook: docs/alerts.md#foresailsourcefailing

  - name: a series goes stale on one replica, then on both
    interval: 1m
    input_series:
      - {series: 'foresail_forecast_state{rule="r", app="web", state="stale", instance="a"}', values: 1x40}
      - {series: 'foresail_forecast_state{rule="r", app="web", state="stale", instance="b"}', values: 0x19 1x20}
      - {series: 'foresail_forecast_state{rule="r", app="new", state="warming", instance="a"}', values: 1x40}
    alert_rule_test:
      - {alertname: ForesailForecastStale, eval_time: 19m, exp_alerts: []}
      - alertname: ForesailForecastStale
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, rule: r, app: web}
            exp_annotations:
              summary: A workload has no forecast.
              description: The load or the history of a series of rule r has stopped.
              runbook: docs/alerts.md#foresailforecaststale

  - name: a recommendation is missing briefly, then on one replica, then on both
    interval: 1m
    input_series:
      - {series: 'foresail_recommendation_missing{rule="r", app="web", instance="a", pod="a"}', values: 1x50}
      - {series: 'foresail_recommendation_missing{rule="r", app="web", instance="b", pod="b"}', values: 1x7 0x19 1x22}
      - {series: 'foresail_recommendation_missing{rule="r", app="api", instance="a", pod="a"}', values: 0x50}
    alert_rule_test:
      - {alertname: ForesailRecommendationMissing, eval_time: 7m, exp_alerts: []}
      - {alertname: ForesailRecommendationMissing, eval_time: 27m, exp_alerts: []}
      - alertname: ForesailRecommendationMissing
        eval_time: 39m
        exp_alerts:
          - exp_labels: {severity: warning, rule: r, app: web}
            exp_annotations:
              summary: A workload has a load but no recommendation.
              description: A workload of rule r is left to its fallback, or to the CPU backstop alone.
              runbook: docs/alerts.md#foresailrecommendationmissing

  - name: input series go missing briefly and then for good, and a rise is unconfirmed
    interval: 1m
    input_series:
      - {series: 'foresail_load_in_doubt{rule="r", app="web", doubt="missing_inputs", instance="a"}', values: 1x9 stale _x9 1x30}
      - {series: 'foresail_load_in_doubt{rule="r", app="api", doubt="unconfirmed", instance="a"}', values: 1x50}
    alert_rule_test:
      - {alertname: ForesailLoadInDoubt, eval_time: 30m, exp_alerts: []}
      - alertname: ForesailLoadInDoubt
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, rule: r, app: web, doubt: missing_inputs}
            exp_annotations:
              summary: A workload's load cannot be taken as it is.
              description: A load of rule r is in doubt, as missing_inputs.
              runbook: docs/alerts.md#foresailloadindoubt

  - name: 22 are running and 24 are asked for, inside the HPA's tolerance
    interval: 1m
    input_series:
      - {series: 'foresail_desired_replicas{rule="r", deployment="web", instance="a", pod="a"}', values: 24x90}
      - {series: 'foresail_desired_replicas{rule="r", deployment="web", instance="b", pod="b"}', values: 24x90}
      - {series: 'foresail_current_replicas{rule="r", deployment="web", instance="a", pod="a"}', values: 22x90}
      - {series: 'foresail_current_replicas{rule="r", deployment="web", instance="b", pod="b"}', values: 22x90}
    alert_rule_test:
      - {alertname: ForesailScaleDownNotFollowed, eval_time: 90m, exp_alerts: []}
      - alertname: ForesailRecommendationNotFollowed
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, rule: r, deployment: web}
            exp_annotations:
              summary: A workload has fewer replicas than Foresail asks for.
              description: A workload of rule r is 2 short.
              runbook: docs/alerts.md#foresailrecommendationnotfollowed

  - name: the count trails a long ramp by a minute, up and down
    interval: 1m
    input_series:
      - {series: 'foresail_desired_replicas{rule="r"}', values: 2 2+1x89 92-1x89}
      - {series: 'foresail_current_replicas{rule="r"}', values: 2 2 2+1x89 92-1x88}
    alert_rule_test:
      - {alertname: ForesailRecommendationNotFollowed, eval_time: 80m, exp_alerts: []}
      - {alertname: ForesailScaleDownNotFollowed, eval_time: 175m, exp_alerts: []}

  - name: 20 are running and 18 are asked for; elsewhere the HPA follows the higher of two replicas
    interval: 1m
    input_series:
      - {series: 'foresail_desired_replicas{rule="r", app="web", instance="a"}', values: 18x70}
      - {series: 'foresail_desired_replicas{rule="r", app="web", instance="b"}', values: 18x70}
      - {series: 'foresail_current_replicas{rule="r", app="web", instance="a"}', values: 20x70}
      - {series: 'foresail_current_replicas{rule="r", app="web", instance="b"}', values: 20x70}
      - {series: 'foresail_desired_replicas{rule="r", app="cart", instance="a"}', values: 9x70}
      - {series: 'foresail_desired_replicas{rule="r", app="cart", instance="b"}', values: 10x70}
      - {series: 'foresail_current_replicas{rule="r", app="cart", instance="a"}', values: 10x70}
      - {series: 'foresail_current_replicas{rule="r", app="cart", instance="b"}', values: 10x70}
    alert_rule_test:
      - {alertname: ForesailRecommendationNotFollowed, eval_time: 61m, exp_alerts: []}
      - alertname: ForesailScaleDownNotFollowed
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: info, rule: r, app: web}
            exp_annotations:
              summary: A workload has more replicas than Foresail asks for.
              description: A workload of rule r has 2 to spare.
              runbook: docs/alerts.md#foresailscaledownnotfollowed

  - name: the forecast needs just max, then more
    interval: 1m
    input_series:
      - {series: 'foresail_planned_load{rule="r", instance="a"}', values: 500.0001x19 560x19}
      - {series: 'foresail_planned_load{rule="r", instance="b"}', values: 500.0001x19 540x19}
      - {series: 'foresail_target_load{rule="r", instance="a"}', values: 50x40}
      - {series: 'foresail_target_load{rule="r", instance="b"}', values: 50x40}
      - {series: 'foresail_max_replicas{rule="r", instance="a"}', values: 10x40}
      - {series: 'foresail_max_replicas{rule="r", instance="b"}', values: 10x40}
    alert_rule_test:
      - {alertname: ForesailForecastAboveMax, eval_time: 19m, exp_alerts: []}
      - alertname: ForesailForecastAboveMax
        eval_time: 26m
        exp_alerts:
          - exp_labels: {severity: warning, rule: r}
            exp_annotations:
              summary: A forecast needs more replicas than max allows.
              description: A workload of rule r needs 12 replicas.
              runbook: docs/alerts.md#foresailforecastabovemax

  - name: the error is half as much again as naive's
    interval: 1m
    input_series:
      - {series: 'foresail_forecast_error{rule="r", instance="a"}', values: 15x130}
      - {series: 'foresail_forecast_error{rule="r", instance="b"}', values: 14x130}
      - {series: 'foresail_naive_error{rule="r", instance="a"}', values: 10x130}
      - {series: 'foresail_naive_error{rule="r", instance="b"}', values: 10x130}
      - {series: 'foresail_load{rule="r", instance="a"}', values: 100x130}
      - {series: 'foresail_load{rule="r", instance="b"}', values: 100x130}
    alert_rule_test:
      - alertname: ForesailForecastWorseThanNaive
        eval_time: 121m
        exp_alerts:
          - exp_labels: {severity: warning, rule: r}
            exp_annotations:
              summary: A forecast is worse than repeating the last value.
              description: A forecast of rule r has 1.5 times the naive error.
              runbook: docs/alerts.md#foresailforecastworsethannaive

  - name: a ratio near 1, a flat series and an idle one
    interval: 1m
    input_series:
      - {series: 'foresail_forecast_error{rule="noise"}', values: 11x130}
      - {series: 'foresail_naive_error{rule="noise"}', values: 10x130}
      - {series: 'foresail_load{rule="noise"}', values: 100x130}
      - {series: 'foresail_forecast_error{rule="flat"}', values: 0.01x130}
      - {series: 'foresail_naive_error{rule="flat"}', values: 0x130}
      - {series: 'foresail_load{rule="flat"}', values: 100x130}
      - {series: 'foresail_forecast_error{rule="idle"}', values: 0.002x130}
      - {series: 'foresail_naive_error{rule="idle"}', values: 0.001x130}
      - {series: 'foresail_load{rule="idle"}', values: 0x130}
    alert_rule_test:
      - {alertname: ForesailForecastWorseThanNaive, eval_time: 130m, exp_alerts: []}

  - name: a goal is out of reach for a moment, then for good, which is one alert and not two
    interval: 1m
    input_series:
      - {series: 'foresail_slo_out_of_reach{rule="r", instance="a"}', values: 0x4 1x2 0x11 1x19}
      - {series: 'foresail_slo_out_of_reach{rule="r", instance="b"}', values: 0x4 1x2 0x11 1x19}
      - {series: 'foresail_planned_load{rule="r", instance="a"}', values: 400x19 560x19}
      - {series: 'foresail_target_load{rule="r", instance="a"}', values: 50x40}
      - {series: 'foresail_max_replicas{rule="r", instance="a"}', values: 10x40}
    alert_rule_test:
      - {alertname: ForesailSloOutOfReach, eval_time: 7m, exp_alerts: []}
      - {alertname: ForesailSloOutOfReach, eval_time: 19m, exp_alerts: []}
      - {alertname: ForesailForecastAboveMax, eval_time: 26m, exp_alerts: []}
      - alertname: ForesailSloOutOfReach
        eval_time: 26m
        exp_alerts:
          - exp_labels: {severity: warning, rule: r}
            exp_annotations:
              summary: A latency goal is out of reach.
              description: A workload of rule r would miss its goal even with max replicas.
              runbook: docs/alerts.md#foresailslooutofreach

  - name: an objective is out of reach for hours, which a goal that is out of reach already explains
    interval: 5m
    input_series:
      - {series: 'foresail_objective_out_of_reach{rule="r", instance="a"}', values: 1x12 0 1x80}
      - {series: 'foresail_objective_out_of_reach{rule="hopeless", instance="a"}', values: 1x94}
      - {series: 'foresail_slo_out_of_reach{rule="hopeless", instance="a"}', values: 1x94}
    alert_rule_test:
      - {alertname: ForesailObjectiveOutOfReach, eval_time: 390m, exp_alerts: []}
      - alertname: ForesailObjectiveOutOfReach
        eval_time: 450m
        exp_alerts:
          - exp_labels: {severity: warning, rule: r}
            exp_annotations:
              summary: More load is late than the objective allows.
              description: A workload of rule r has missed its objective on several days.
              runbook: docs/alerts.md#foresailobjectiveoutofreach

  - name: a release is slower, a search steps back a little, and someone lowers a capacity
    interval: 1m
    input_series:
      - {series: 'foresail_capacity{rule="r", instance="a"}', values: 100x29 75x30}
      - {series: 'foresail_capacity_source{rule="r", instance="a", source="knee"}', values: 1x60}
      - {series: 'foresail_capacity{rule="r", instance="b"}', values: 100x29 75x30}
      - {series: 'foresail_capacity_source{rule="r", instance="b", source="knee"}', values: 1x60}
      - {series: 'foresail_capacity{rule="stepped", instance="a"}', values: 100x29 92x30}
      - {series: 'foresail_capacity_source{rule="stepped", instance="a", source="knee"}', values: 1x60}
      - {series: 'foresail_capacity{rule="given", instance="a"}', values: 100x29 50x30}
    alert_rule_test:
      - {alertname: ForesailCapacityFell, eval_time: 40m, exp_alerts: []}
      - alertname: ForesailCapacityFell
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: warning, rule: r}
            exp_annotations:
              summary: A replica carries much less than it did, as after a slower release.
              description: A workload of rule r has 75% of its former capacity.
              runbook: docs/alerts.md#foresailcapacityfell

  - name: a goal breaks for a few minutes, and then for good
    interval: 1m
    input_series:
      - {series: 'foresail_goal_signal{rule="r", instance="a"}', values: 2x9 0.1x9 2x40}
      - {series: 'foresail_goal_limit{rule="r", instance="a"}', values: 0.3x60}
    alert_rule_test:
      - {alertname: ForesailGoalBroken, eval_time: 45m, exp_alerts: []}
      - alertname: ForesailGoalBroken
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning, rule: r}
            exp_annotations:
              summary: A goal stays broken, though replicas were added.
              description: The signal of a workload of rule r is 2.
              runbook: docs/alerts.md#foresailgoalbroken

  - name: a goal's query has no value for over an hour
    interval: 1m
    input_series:
      - {series: 'foresail_capacity_search_state{rule="r", instance="a", state="goal_missing"}', values: 1x70}
      - {series: 'foresail_capacity_search_state{rule="r", instance="b", state="goal_missing"}', values: 1x70}
      - {series: 'foresail_capacity_search_state{rule="idle", instance="a", state="waiting_for_load"}', values: 1x70}
    alert_rule_test:
      - {alertname: ForesailGoalMissing, eval_time: 50m, exp_alerts: []}
      - alertname: ForesailGoalMissing
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: warning, rule: r}
            exp_annotations:
              summary: A goal has no value, so a slower release would go unnoticed.
              description: The goal or the ready count of a workload of rule r is missing.
              runbook: docs/alerts.md#foresailgoalmissing

  - name: a twin is too hopeful, but for a few minutes
    interval: 1m
    input_series:
      - {series: 'foresail_twin_latency_error_ratio{rule="r", instance="a"}', values: -0.4x29 0x2 -0.4x57}
      - {series: 'foresail_load{rule="r", instance="a"}', values: 100x90}
      - {series: 'foresail_twin_utilisation_ratio{rule="r", instance="a"}', values: 0.8x90}
      - {series: 'foresail_twin_response_time_seconds{rule="r", instance="a"}', values: 0.35x90}
      - {series: 'foresail_twin_service_time_seconds{rule="r", instance="a"}', values: 0.2x90}
      - {series: 'foresail_twin_latency_error_ratio{rule="r", instance="b"}', values: -0.5x90}
      - {series: 'foresail_load{rule="r", instance="b"}', values: 100x90}
      - {series: 'foresail_twin_utilisation_ratio{rule="r", instance="b"}', values: 0.8x90}
      - {series: 'foresail_twin_response_time_seconds{rule="r", instance="b"}', values: 0.35x90}
      - {series: 'foresail_twin_service_time_seconds{rule="r", instance="b"}', values: 0.2x90}
    alert_rule_test:
      - {alertname: ForesailTwinDrift, eval_time: 59m, exp_alerts: []}
      - alertname: ForesailTwinDrift
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, rule: r}
            exp_annotations:
              summary: A twin does not match the observed latency.
              description: The latency of a twin of rule r is 40% off.
              runbook: docs/alerts.md#foresailtwindrift

  - name: the twin of a large pool, busy but with a short wait, is too gloomy
    interval: 1m
    input_series:
      - {series: 'foresail_twin_latency_error_ratio{rule="r"}', values: 0.3x90}
      - {series: 'foresail_load{rule="r"}', values: 5000x90}
      - {series: 'foresail_twin_utilisation_ratio{rule="r"}', values: 0.96x90}
      - {series: 'foresail_twin_response_time_seconds{rule="r"}', values: 0.21x90}
      - {series: 'foresail_twin_service_time_seconds{rule="r"}', values: 0.2x90}
    alert_rule_test:
      - alertname: ForesailTwinDrift
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, rule: r}
            exp_annotations:
              summary: A twin does not match the observed latency.
              description: The latency of a twin of rule r is 30% off.
              runbook: docs/alerts.md#foresailtwindrift

  - name: a small error, spikes, little traffic and a pool near saturation
    interval: 1m
    input_series:
      - {series: 'foresail_twin_latency_error_ratio{rule="close"}', values: -0.2x90}
      - {series: 'foresail_load{rule="close"}', values: 100x90}
      - {series: 'foresail_twin_utilisation_ratio{rule="close"}', values: 0.8x90}
      - {series: 'foresail_twin_response_time_seconds{rule="close"}', values: 0.35x90}
      - {series: 'foresail_twin_service_time_seconds{rule="close"}', values: 0.2x90}
      - {series: 'foresail_twin_latency_error_ratio{rule="spikes"}', values: 0x7 9x1 0x7 9x1 0x7 9x1 0x7 9x1 0x7 9x1 0x7 9x1 0x7 9x1 0x7 9x1 0x7 9x1}
      - {series: 'foresail_load{rule="spikes"}', values: 100x90}
      - {series: 'foresail_twin_utilisation_ratio{rule="spikes"}', values: 0.8x90}
      - {series: 'foresail_twin_response_time_seconds{rule="spikes"}', values: 0.35x90}
      - {series: 'foresail_twin_service_time_seconds{rule="spikes"}', values: 0.2x90}
      - {series: 'foresail_twin_latency_error_ratio{rule="quiet"}', values: 0.6x90}
      - {series: 'foresail_load{rule="quiet"}', values: 0.2x90}
      - {series: 'foresail_twin_utilisation_ratio{rule="quiet"}', values: 0.04x90}
      - {series: 'foresail_twin_response_time_seconds{rule="quiet"}', values: 0.21x90}
      - {series: 'foresail_twin_service_time_seconds{rule="quiet"}', values: 0.2x90}
      - {series: 'foresail_twin_latency_error_ratio{rule="full"}', values: 2x90}
      - {series: 'foresail_load{rule="full"}', values: 58x90}
      - {series: 'foresail_twin_utilisation_ratio{rule="full"}', values: 0.97x90}
      - {series: 'foresail_twin_response_time_seconds{rule="full"}', values: 0.7x90}
      - {series: 'foresail_twin_service_time_seconds{rule="full"}', values: 0.2x90}
    alert_rule_test:
      - {alertname: ForesailTwinDrift, eval_time: 85m, exp_alerts: []}

  - name: one replica freezes, and then the other, though both are still scraped
    interval: 1m
    input_series:
      - {series: 'foresail_desired_replicas{rule="r", app="web", instance="a", pod="a"}', values: 5x40}
      - {series: 'foresail_desired_replicas{rule="r", app="web", instance="b", pod="b"}', values: 5x40}
      - {series: 'foresail_last_evaluation_timestamp_seconds{rule="r", app="web", instance="a", pod="a"}', values: 0x40}
      - {series: 'foresail_last_evaluation_timestamp_seconds{rule="r", app="web", instance="b", pod="b"}', values: 0+60x20 1200x19}
      - {series: 'foresail_evaluation_interval_seconds{rule="r", instance="a", pod="a"}', values: 15x40}
      - {series: 'foresail_evaluation_interval_seconds{rule="r", instance="b", pod="b"}', values: 15x40}
    alert_rule_test:
      - {alertname: ForesailFallbackInUse, eval_time: 20m, exp_alerts: []}
      - alertname: ForesailFallbackInUse
        eval_time: 28m
        exp_alerts: &fallback
          - exp_labels: {severity: warning, rule: r, app: web}
            exp_annotations:
              summary: A workload is on its fallback.
              description: A workload of rule r has no fresh recommendation, so it does not scale ahead or down.
              runbook: docs/alerts.md#foresailfallbackinuse

  - name: a rule is renamed, and its workload's autoscaler is left with the old name
    interval: 1m
    input_series:
      - {series: 'foresail_desired_replicas{rule="r", app="web", instance="a"}', values: 5x10 stale}
      - {series: 'foresail_last_evaluation_timestamp_seconds{rule="r", app="web", instance="a"}', values: 0+60x10 stale}
    alert_rule_test:
      - {alertname: ForesailFallbackInUse, eval_time: 10m, exp_alerts: []}
      - {alertname: ForesailFallbackInUse, eval_time: 17m, exp_alerts: *fallback}
      - {alertname: ForesailFallbackInUse, eval_time: 3h, exp_alerts: *fallback}

  - name: a workload has never had a recommendation
    interval: 1m
    input_series:
      - {series: 'foresail_recommendation_missing{rule="r", app="web", instance="a"}', values: 1x10}
      - {series: 'foresail_last_evaluation_timestamp_seconds{rule="r", app="web", instance="a"}', values: 0+60x10}
    alert_rule_test:
      - {alertname: ForesailFallbackInUse, eval_time: 6m, exp_alerts: *fallback}

  - name: a clock is ten minutes ahead
    interval: 1m
    input_series:
      - {series: 'foresail_desired_replicas{rule="r", app="web", instance="a"}', values: 5x10}
      - {series: 'foresail_last_evaluation_timestamp_seconds{rule="r", app="web", instance="a"}', values: 600+60x10}
    alert_rule_test:
      - {alertname: ForesailFallbackInUse, eval_time: 6m, exp_alerts: *fallback}

  - name: a rule with a long interval, a pod that is replaced, and a rule that only forecasts
    interval: 1m
    input_series:
      - {series: 'foresail_desired_replicas{rule="slow", instance="a"}', values: 5x20}
      - {series: 'foresail_last_evaluation_timestamp_seconds{rule="slow", instance="a"}', values: 0x14 900x5}
      - {series: 'foresail_evaluation_interval_seconds{rule="slow", instance="a"}', values: 900x20}
      - {series: 'foresail_desired_replicas{rule="r", instance="old"}', values: 5x3 stale}
      - {series: 'foresail_desired_replicas{rule="r", instance="new"}', values: _x5 5x15}
      - {series: 'foresail_last_evaluation_timestamp_seconds{rule="r", instance="old"}', values: 0+60x3 stale}
      - {series: 'foresail_last_evaluation_timestamp_seconds{rule="r", instance="new"}', values: _x5 300+60x15}
      - {series: 'foresail_last_evaluation_timestamp_seconds{rule="forecast", instance="a"}', values: 0x20}
    alert_rule_test:
      - {alertname: ForesailFallbackInUse, eval_time: 14m, exp_alerts: []}
