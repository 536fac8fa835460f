# Written by: foresail generate keda --config.file foresail.yml --offline --adopt-hpa
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: php-apache
  namespace: default
  annotations:
    scaledobject.keda.sh/transfer-hpa-ownership: "true"
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: php-apache
  minReplicaCount: 1
  maxReplicaCount: 10
  triggers:
    - type: prometheus
      name: default-php-apache-cpu
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus.monitoring:9090
        threshold: "1"
        ignoreNullValues: "false"
        query: |
          max(
            (
              foresail_desired_replicas{deployment="php-apache", exported_namespace="", namespace="default", rule="default-php-apache-cpu"}
              or foresail_desired_replicas{deployment="php-apache", exported_namespace="default", rule="default-php-apache-cpu"}
            ) >= 0 < Inf
            and ignoring (__type__, __unit__) abs(time() - (
              foresail_last_evaluation_timestamp_seconds{deployment="php-apache", exported_namespace="", namespace="default", rule="default-php-apache-cpu"}
              or foresail_last_evaluation_timestamp_seconds{deployment="php-apache", exported_namespace="default", rule="default-php-apache-cpu"}
            )) < 90
          )
          or max(
            clamp_max(ceil(
              max((label_replace(sum by (namespace) (
                min by (namespace, pod) (
                  sum by (namespace, pod) (max by (namespace, pod, container) (rate(container_cpu_usage_seconds_total{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", container!~"|POD"}[2m30s])))
                  or (
                    sum_over_time(kube_pod_status_ready{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", condition="true"}[2m30s])
                    unless on (pod) (rate(container_cpu_usage_seconds_total{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", container!~"|POD"}[2m30s])
                      and on (pod) max_over_time(kube_pod_status_ready{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", condition="true"}[15m] offset 3m30s) == 1)
                  ) * on () group_left () (
                    avg(
                      sum by (namespace, pod) (max by (namespace, pod, container) (rate(container_cpu_usage_seconds_total{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", container!~"|POD"}[2m30s])))
                      and on (pod) max_over_time(kube_pod_status_ready{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", condition="true"}[15m] offset 3m30s) == 1
                      and on (pod) kube_pod_status_ready{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", condition="true"} == 1
                      and on (pod) last_over_time(kube_pod_owner{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", owner_kind="ReplicaSet", owner_name=~"php-apache-[^-]+"}[5m])
                    ) / max(count_over_time(kube_pod_status_ready{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", condition="true"}[2m30s]))
                  )
                )
                and on (pod) last_over_time(kube_pod_owner{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", owner_kind="ReplicaSet", owner_name=~"php-apache-[^-]+"}[5m])
              ) and on () (
                kube_pod_status_ready{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", condition="true"} == 1
                and on (pod) max_over_time(kube_pod_status_ready{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", condition="true"}[15m] offset 3m30s) == 1
                and on (pod) last_over_time(kube_pod_owner{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", owner_kind="ReplicaSet", owner_name=~"php-apache-[^-]+"}[5m])
              ), "deployment", "php-apache", "", "")) >= 0 < Inf)
              / min((0.5 * avg by (namespace) (
                sum by (namespace, pod) (max by (namespace, pod, container) (
                  kube_pod_container_resource_requests{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", resource="cpu"}
                  or kube_pod_init_container_resource_requests{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", resource="cpu"}
                    and on (pod, container) kube_pod_init_container_info{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", restart_policy="Always"}
                ))
                and on (pod) last_over_time(kube_pod_owner{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", owner_kind="ReplicaSet", owner_name=~"php-apache-[^-]+"}[5m])
              )) > 0 < Inf) * 0.999999
            ), 10)
            or label_replace(max(max by (namespace) (kube_deployment_spec_replicas{namespace="default", deployment="php-apache"}) > 0 < Inf), "floor", "current", "", "")
            or label_replace(last_over_time(max(
                (
                  foresail_desired_replicas{deployment="php-apache", exported_namespace="", namespace="default", rule="default-php-apache-cpu"}
                  or foresail_desired_replicas{deployment="php-apache", exported_namespace="default", rule="default-php-apache-cpu"}
                ) >= 0 < Inf
                and ignoring (__type__, __unit__) abs(time() - (
                  foresail_last_evaluation_timestamp_seconds{deployment="php-apache", exported_namespace="", namespace="default", rule="default-php-apache-cpu"}
                  or foresail_last_evaluation_timestamp_seconds{deployment="php-apache", exported_namespace="default", rule="default-php-apache-cpu"}
                )) < 90
              )[10m:15s]) > 0, "floor", "last", "", "")
          ) and stddev(max by (namespace) (kube_deployment_spec_replicas{namespace="default", deployment="php-apache"}) >= 0 < Inf) == 0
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
      name: php-apache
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
