# Written by: foresail generate rule --from-hpa hpa-today.yml
prometheus:
  url: http://prometheus.monitoring:9090
groups:
  - name: from-hpa
    rules:
      - name: default-php-apache-cpu
        expr: |
          label_replace(sum by (namespace) (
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
          ), "deployment", "php-apache", "", "")
        scale:
          workload: Deployment/default/php-apache
          hpa: php-apache
          target: |
            0.5 * avg by (namespace) (
              sum by (namespace, pod) (max by (namespace, pod, container) (
                kube_pod_container_resource_requests{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", resource="cpu"}
                or kube_pod_init_container_resource_requests{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", resource="cpu"}
                  and on (pod, container) kube_pod_init_container_info{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", restart_policy="Always"}
              ))
              and on (pod) last_over_time(kube_pod_owner{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", owner_kind="ReplicaSet", owner_name=~"php-apache-[^-]+"}[5m])
            )
          ceiling: |
            avg by (namespace) (
              sum by (namespace, pod) (max by (namespace, pod, container) (
                {namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", __name__=~"kube_pod_container_resource_(requests|limits)", resource="cpu"}
                or {namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", __name__=~"kube_pod_init_container_resource_(requests|limits)", resource="cpu"}
                  and on (pod, container) kube_pod_init_container_info{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", restart_policy="Always"}
              ))
              and on (pod) last_over_time(kube_pod_owner{namespace="default", pod=~"php-apache-[^-]+(-[^-]+)?", owner_kind="ReplicaSet", owner_name=~"php-apache-[^-]+"}[5m])
            )
          ready: 'max by (namespace) (kube_deployment_status_replicas_ready{namespace="default", deployment="php-apache"})'
          startup: auto
          min: 1
          max: 10
          current: 'max by (namespace) (kube_deployment_spec_replicas{namespace="default", deployment="php-apache"})'
          match_on: namespace
