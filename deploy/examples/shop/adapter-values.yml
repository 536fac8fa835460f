# Written by: foresail generate hpa --config.file foresail.yml --offline --format adapter-values
rules:
  external:
    - seriesQuery: up
      name:
        matches: "^up$"
        as: foresail-shop-order-worker-orders-92cc12b7
      resources:
        namespaced: false
      metricsQuery: |
        max(
          foresail_desired_replicas{rule="orders"} >= 0 < Inf
          and ignoring (__type__, __unit__) abs(time() - foresail_last_evaluation_timestamp_seconds{rule="orders"}) < 90
        )
        or max(
          clamp_max(ceil(
            max(sum(rate(queue_messages_published_total{queue="orders"}[2m])) >= 0 < Inf)
            / 20 * 0.999999
          ), 20)
          or label_replace(max(max(kube_deployment_spec_replicas{namespace="shop", deployment="order-worker"}) > 0 < Inf), "floor", "current", "", "")
          or label_replace(last_over_time(max(
              foresail_desired_replicas{rule="orders"} >= 0 < Inf
              and ignoring (__type__, __unit__) abs(time() - foresail_last_evaluation_timestamp_seconds{rule="orders"}) < 90
            )[10m:15s]) > 0, "floor", "last", "", "")
        ) and stddev(max(kube_deployment_spec_replicas{namespace="shop", deployment="order-worker"}) >= 0 < Inf) == 0
    - seriesQuery: up
      name:
        matches: "^up$"
        as: foresail-shop-web-web-requests-08c54e4a
      resources:
        namespaced: false
      metricsQuery: |
        max(
          (
            foresail_desired_replicas{deployment="web", exported_namespace="", namespace="shop", rule="web-requests"}
            or foresail_desired_replicas{deployment="web", exported_namespace="shop", rule="web-requests"}
          ) >= 0 < Inf
          and ignoring (__type__, __unit__) abs(time() - (
            foresail_last_evaluation_timestamp_seconds{deployment="web", exported_namespace="", namespace="shop", rule="web-requests"}
            or foresail_last_evaluation_timestamp_seconds{deployment="web", exported_namespace="shop", rule="web-requests"}
          )) < 90
        )
        or max(
          clamp_max(ceil(
            max(sum by (namespace, deployment) (rate(http_requests_total{namespace="shop", deployment="web"}[2m])) >= 0 < Inf)
            / 50 * 0.999999
          ), 50)
          or label_replace(max(max by (namespace, deployment) (kube_deployment_spec_replicas{deployment="web", namespace="shop"}) > 0 < Inf), "floor", "current", "", "")
          or label_replace(last_over_time(max(
              (
                foresail_desired_replicas{deployment="web", exported_namespace="", namespace="shop", rule="web-requests"}
                or foresail_desired_replicas{deployment="web", exported_namespace="shop", rule="web-requests"}
              ) >= 0 < Inf
              and ignoring (__type__, __unit__) abs(time() - (
                foresail_last_evaluation_timestamp_seconds{deployment="web", exported_namespace="", namespace="shop", rule="web-requests"}
                or foresail_last_evaluation_timestamp_seconds{deployment="web", exported_namespace="shop", rule="web-requests"}
              )) < 90
            )[10m:15s]) > 0, "floor", "last", "", "")
        ) and stddev(max by (namespace, deployment) (kube_deployment_spec_replicas{deployment="web", namespace="shop"}) >= 0 < Inf) == 0
    - seriesQuery: up
      name:
        matches: "^up$"
        as: foresail-shop-web-web-sessions-f7441089
      resources:
        namespaced: false
      metricsQuery: |
        max(
          (
            foresail_desired_replicas{deployment="web", exported_namespace="", namespace="shop", rule="web-sessions"}
            or foresail_desired_replicas{deployment="web", exported_namespace="shop", rule="web-sessions"}
          ) >= 0 < Inf
          and ignoring (__type__, __unit__) abs(time() - (
            foresail_last_evaluation_timestamp_seconds{deployment="web", exported_namespace="", namespace="shop", rule="web-sessions"}
            or foresail_last_evaluation_timestamp_seconds{deployment="web", exported_namespace="shop", rule="web-sessions"}
          )) < 90
        )
        or max(
          clamp_max(ceil(
            max(sum by (namespace, deployment) (websocket_connections{namespace="shop", deployment="web"}) >= 0 < Inf)
            / 2000 * 0.999999
          ), 50)
          or label_replace(max(max by (namespace, deployment) (kube_deployment_spec_replicas{deployment="web", namespace="shop"}) > 0 < Inf), "floor", "current", "", "")
          or label_replace(last_over_time(max(
              (
                foresail_desired_replicas{deployment="web", exported_namespace="", namespace="shop", rule="web-sessions"}
                or foresail_desired_replicas{deployment="web", exported_namespace="shop", rule="web-sessions"}
              ) >= 0 < Inf
              and ignoring (__type__, __unit__) abs(time() - (
                foresail_last_evaluation_timestamp_seconds{deployment="web", exported_namespace="", namespace="shop", rule="web-sessions"}
                or foresail_last_evaluation_timestamp_seconds{deployment="web", exported_namespace="shop", rule="web-sessions"}
              )) < 90
            )[10m:15s]) > 0, "floor", "last", "", "")
        ) and stddev(max by (namespace, deployment) (kube_deployment_spec_replicas{deployment="web", namespace="shop"}) >= 0 < Inf) == 0
