# A Deployment's total load, from its pods' counters and kube-state-metrics. docs/recipes/requests.md says how to use them.
groups:
  - name: foresail-load
    interval: 15s
    rules:
      # One series for each pod, however many copies of kube-state-metrics report it. It outlives the pod, whose last
      # requests stay in the rate window.
      - record: pod:deployment_owner:info
        expr: |
          topk by (namespace, pod) (1,
            group by (namespace, pod, deployment) (
              label_replace(
                last_over_time(kube_pod_owner{owner_kind="ReplicaSet"}[5m]), "replicaset", "$1", "owner_name", "(.*)")
              * on (namespace, replicaset) group_left (deployment)
              topk by (namespace, replicaset) (1,
                label_replace(
                  last_over_time(kube_replicaset_owner{owner_kind="Deployment"}[5m]),
                  "deployment", "$1", "owner_name", "(.*)"))))

      # Put your own counter in place of http_requests_total.
      - record: deployment:http_requests:rate2m
        expr: |
          sum by (namespace, deployment) (
            sum by (namespace, pod) (rate(http_requests_total[2m]))
            * on (namespace, pod) group_left (deployment) pod:deployment_owner:info)

      # The kubelet may report a container on two of its endpoints, hence the max.
      - record: pod:cpu_seconds:rate2m
        expr: |
          sum by (namespace, pod) (
            max by (namespace, pod, container) (rate(container_cpu_usage_seconds_total{container!~"|POD"}[2m])))
          * on (namespace, pod) group_left (deployment) pod:deployment_owner:info

      # Pods that became ready at least 3m ago: a minute to warm, plus the rate window. One that fails its probe later
      # stays for an hour, as what it burns is still load.
      - record: pod:cpu_seconds:warm_rate2m
        expr: |
          pod:cpu_seconds:rate2m
          and on (namespace, pod) max_over_time(kube_pod_status_ready{condition="true"}[1h] offset 3m) == 1

      - record: pod:serving:info
        expr: |
          pod:deployment_owner:info
          and on (namespace, pod) (
            kube_pod_status_ready{condition="true"} == 1
            or kube_pod_status_ready{condition="true"} and on (namespace, pod) pod:cpu_seconds:warm_rate2m)
          unless on (namespace, pod) kube_pod_deletion_timestamp

      # The share of its Deployment's load that each serving pod carries.
      - record: deployment:load_per_pod:ratio
        expr: 1 / count by (namespace, deployment) (pod:serving:info)

      # Leaving out the pods that are warming, or have no sample, would read as a dip, as they carry load too. So this
      # takes the mean of the warm pods, over the share that they carried in the rate window.
      - record: deployment:cpu_seconds:extrapolated_rate2m
        expr: |
          avg by (namespace, deployment) (pod:cpu_seconds:warm_rate2m and pod:serving:info)
          / avg_over_time(deployment:load_per_pod:ratio[2m])

      # The last extrapolation stands while a quick rollout leaves no warm pod. What the pods really burn caps it, for
      # new pods that get less than their share, but only if every serving pod has a sample.
      - record: deployment:cpu_seconds:warm_rate2m
        expr: |
          (
            sum by (namespace, deployment) (pod:cpu_seconds:rate2m)
              < last_over_time(deployment:cpu_seconds:extrapolated_rate2m[5m])
              unless on (namespace, deployment) (pod:serving:info unless pod:cpu_seconds:rate2m)
            or last_over_time(deployment:cpu_seconds:extrapolated_rate2m[5m])
          )
          and on (namespace, deployment) (pod:cpu_seconds:rate2m and pod:serving:info)
