# Written by: foresail generate keda --config.file foresail.yml --offline
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: order-worker
  namespace: shop
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: order-worker
  minReplicaCount: 0
  maxReplicaCount: 20
  pollingInterval: 15
  cooldownPeriod: 60
  triggers:
    - type: prometheus
      name: orders
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus.monitoring:9090
        threshold: "1"
        ignoreNullValues: "false"
        query: |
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
    - type: cpu
      metricType: Utilization
      metadata:
        value: "90"
  fallback:
    behavior: currentReplicas
    failureThreshold: 3
    replicas: 1
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleUp:
          stabilizationWindowSeconds: 0
          tolerance: "0"
          policies:
            - type: Pods
              value: 4
              periodSeconds: 15
            - type: Percent
              value: 100
              periodSeconds: 15
        scaleDown:
          stabilizationWindowSeconds: 60
          tolerance: "0"
          policies:
            - type: Percent
              value: 100
              periodSeconds: 15
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: web
  namespace: shop
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: web
  minReplicaCount: 2
  maxReplicaCount: 50
  triggers:
    - type: prometheus
      name: web-requests
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus.monitoring:9090
        threshold: "1"
        ignoreNullValues: "false"
        query: |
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
    - type: prometheus
      name: web-sessions
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus.monitoring:9090
        threshold: "1"
        ignoreNullValues: "false"
        query: |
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
    - type: cpu
      metricType: Utilization
      metadata:
        value: "90"
  fallback:
    behavior: currentReplicas
    failureThreshold: 3
    replicas: 2
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleUp:
          stabilizationWindowSeconds: 0
          tolerance: "0"
          policies:
            - type: Pods
              value: 4
              periodSeconds: 15
            - type: Percent
              value: 100
              periodSeconds: 15
        scaleDown:
          stabilizationWindowSeconds: 60
          tolerance: "0"
          policies:
            - type: Percent
              value: 100
              periodSeconds: 15
