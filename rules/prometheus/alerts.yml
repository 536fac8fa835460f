# docs/alerts.md is the runbook. `without (instance, pod)` makes one alert of what several Foresail replicas report.
# Prometheus 3 may put `__type__` and `__unit__` on scraped series, and arithmetic drops them, so all matching ignores them.
groups:
  - name: foresail-alerts
    rules:
      # No target of a job that has been Foresail is up, or there is no Foresail at all.
      - alert: ForesailDown
        expr: |
          max by (job, namespace) (up and on (job) last_over_time(foresail_build_info[1d])) == 0
          or on () absent(foresail_build_info)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Foresail replica can be scraped.
          description: Workloads scale on their fallback, which neither looks ahead nor scales down.
          runbook: docs/alerts.md#foresaildown

      - alert: ForesailShardMissing
        expr: |
          max by (job, namespace) (foresail_shards)
          - count by (job, namespace) (group by (job, namespace, shard) (foresail_shards)) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A Foresail shard has no replica that can be scraped.
          description: "Shards missing: {{ $value }}. Their workloads scale on their fallback."
          runbook: docs/alerts.md#foresailshardmissing

      - alert: ForesailReloadFailed
        expr: min without (instance, pod, __type__, __unit__) (foresail_config_last_reload_successful) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Foresail refused its rule file.
          description: The old rules run on, but a restart would fail.
          runbook: docs/alerts.md#foresailreloadfailed

      - alert: ForesailSourceFailing
        expr: |
          max without (instance, pod, __type__, __unit__) (
            rate(foresail_read_failures_total[5m])
            / ignoring (cause, __type__, __unit__) group_left () rate(foresail_reads_total[5m])
          ) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Foresail cannot read its source.
          description: "{{ $value | humanizePercentage }} of the reads of rule {{ $labels.rule }} fail as {{ $labels.cause }}."
          runbook: docs/alerts.md#foresailsourcefailing

      - alert: ForesailForecastStale
        expr: min without (instance, pod, state, __type__, __unit__) (foresail_forecast_state{state="stale"}) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A workload has no forecast.
          description: The load or the history of a series of rule {{ $labels.rule }} has stopped.
          runbook: docs/alerts.md#foresailforecaststale

      # The forecast may be `ready` all the while. One replica's recommendation is enough for the generated query.
      - alert: ForesailRecommendationMissing
        expr: min without (instance, pod, __type__, __unit__) (foresail_recommendation_missing) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A workload has a load but no recommendation.
          description: A workload of rule {{ $labels.rule }} is left to its fallback, or to the CPU backstop alone.
          runbook: docs/alerts.md#foresailrecommendationmissing

      - alert: ForesailLoadInDoubt
        expr: max without (instance, pod, __type__, __unit__) (foresail_load_in_doubt{doubt=~"missing_inputs|not_total"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A workload's load cannot be taken as it is.
          description: A load of rule {{ $labels.rule }} is in doubt, as {{ $labels.doubt }}.
          runbook: docs/alerts.md#foresailloadindoubt

      # Against the least that was asked for of late, so that trailing a ramp by a little does not count.
      - alert: ForesailRecommendationNotFollowed
        expr: |
          max without (instance, pod, __type__, __unit__) (
            min_over_time(foresail_desired_replicas[5m]) - ignoring (__type__, __unit__) foresail_current_replicas) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A workload has fewer replicas than Foresail asks for.
          description: A workload of rule {{ $labels.rule }} is {{ $value }} short.
          runbook: docs/alerts.md#foresailrecommendationnotfollowed

      - alert: ForesailScaleDownNotFollowed
        expr: |
          min without (instance, pod, __type__, __unit__) (
            foresail_current_replicas - ignoring (__type__, __unit__) max_over_time(foresail_desired_replicas[10m])) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: A workload has more replicas than Foresail asks for.
          description: A workload of rule {{ $labels.rule }} has {{ $value }} to spare.
          runbook: docs/alerts.md#foresailscaledownnotfollowed

      # The predictive count is already cut to max, so this works it out again. 0.001 allows for rounding.
      # A rule with an slo raises ForesailSloOutOfReach instead.
      - alert: ForesailForecastAboveMax
        expr: |
          max without (instance, pod, __type__, __unit__) (
            ceil(foresail_planned_load / ignoring (__type__, __unit__) foresail_target_load - 0.001)
              > ignoring (__type__, __unit__) foresail_max_replicas
            unless ignoring (__type__, __unit__) foresail_slo_out_of_reach)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A forecast needs more replicas than max allows.
          description: A workload of rule {{ $labels.rule }} needs {{ $value }} replicas.
          runbook: docs/alerts.md#foresailforecastabovemax

      # On a flat or idle series both errors are next to nothing, and their ratio means nothing.
      - alert: ForesailForecastWorseThanNaive
        expr: |
          max without (instance, pod, __type__, __unit__) (
            foresail_forecast_error / ignoring (__type__, __unit__) foresail_naive_error > 1.2
            and ignoring (__type__, __unit__)
              foresail_forecast_error / ignoring (__type__, __unit__) (avg_over_time(foresail_load[1h]) > 0) > 0.02)
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: A forecast is worse than repeating the last value.
          description: A forecast of rule {{ $labels.rule }} has {{ $value | humanize }} times the naive error.
          runbook: docs/alerts.md#foresailforecastworsethannaive

      - alert: ForesailSloOutOfReach
        expr: max without (instance, pod, __type__, __unit__) (foresail_slo_out_of_reach) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A latency goal is out of reach.
          description: A workload of rule {{ $labels.rule }} would miss its goal even with max replicas.
          runbook: docs/alerts.md#foresailslooutofreach

      - alert: ForesailObjectiveOutOfReach
        expr: |
          max without (instance, pod, __type__, __unit__) (
            foresail_objective_out_of_reach == 1 unless ignoring (__type__, __unit__) foresail_slo_out_of_reach == 1)
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: More load is late than the objective allows.
          description: A workload of rule {{ $labels.rule }} has missed its objective on several days.
          runbook: docs/alerts.md#foresailobjectiveoutofreach

      - alert: ForesailCapacityFell
        expr: |
          min without (instance, pod, __type__, __unit__) (
            foresail_capacity / ignoring (__type__, __unit__) max_over_time(foresail_capacity[6h]) < 0.85
            and ignoring (source, __type__, __unit__) foresail_capacity_source{source="knee"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A replica carries much less than it did, as after a slower release.
          description: A workload of rule {{ $labels.rule }} has {{ $value | humanizePercentage }} of its former capacity.
          runbook: docs/alerts.md#foresailcapacityfell

      - alert: ForesailGoalBroken
        expr: |
          max without (instance, pod, __type__, __unit__) (
            foresail_goal_signal > ignoring (__type__, __unit__) foresail_goal_limit)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A goal stays broken, though replicas were added.
          description: The signal of a workload of rule {{ $labels.rule }} is {{ $value | humanize }}.
          runbook: docs/alerts.md#foresailgoalbroken

      - alert: ForesailGoalMissing
        expr: |
          group without (instance, pod, state, __type__, __unit__) (foresail_capacity_search_state{state="goal_missing"})
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: A goal has no value, so a slower release would go unnoticed.
          description: The goal or the ready count of a workload of rule {{ $labels.rule }} is missing.
          runbook: docs/alerts.md#foresailgoalmissing

      # Few requests make the observed latency noisy, and near saturation a small error in the load is a large one in
      # the wait. A large pool may be over 90% busy and yet far from that, which its short wait shows.
      - alert: ForesailTwinDrift
        expr: |
          min without (instance, pod, __type__, __unit__) (
            abs(quantile_over_time(0.5, foresail_twin_latency_error_ratio[15m])) > 0.25
            and ignoring (__type__, __unit__) quantile_over_time(0.5, foresail_load[15m]) >= 1
            and ignoring (__type__, __unit__) (
              quantile_over_time(0.5, foresail_twin_utilisation_ratio[15m]) < 0.9
              or ignoring (__type__, __unit__) quantile_over_time(0.5, foresail_twin_response_time_seconds[15m])
                < ignoring (__type__, __unit__) 1.5 * foresail_twin_service_time_seconds))
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: A twin does not match the observed latency.
          description: The latency of a twin of rule {{ $labels.rule }} is {{ $value | humanizePercentage }} off.
          runbook: docs/alerts.md#foresailtwindrift

  # A group of its own, as it reads a day of samples.
  - name: foresail-fallback
    interval: 1m
    rules:
      # The workloads that should have a recommendation, less those for which the generated query finds a fresh one.
      # Fresh is its default --max-age: two intervals and a minute, or 90 s where the interval is not scraped.
      - alert: ForesailFallbackInUse
        expr: |
          group without (instance, pod, __type__, __unit__) (
            last_over_time(foresail_desired_replicas[1d]) or foresail_recommendation_missing)
          unless group without (instance, pod, __type__, __unit__) (
            foresail_desired_replicas
            and ignoring (__type__, __unit__) abs(time() - foresail_last_evaluation_timestamp_seconds)
              < on (job, rule) group_left () (
                2 * max by (job, rule) (foresail_evaluation_interval_seconds) + 60
                or 90 * group by (job, rule) (foresail_last_evaluation_timestamp_seconds)))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A workload is on its fallback.
          description: A workload of rule {{ $labels.rule }} has no fresh recommendation, so it does not scale ahead or down.
          runbook: docs/alerts.md#foresailfallbackinuse
