# Foresail's rule file. docs/reference/rules.md has every key. To try a change:
#   foresail check --config.file /etc/foresail/foresail.yml --live
prometheus:
  url: http://127.0.0.1:9090

groups:
  - name: shop
    rules:
      - name: requests
        # The workload's total load, not its load per pod.
        expr: sum by (namespace, deployment) (rate(http_requests_total[2m]))
        scale:
          target: 50   # What one replica should carry
          startup: 2m  # From asking for a pod until it serves
          min: 2
          max: 50
          current: max by (namespace, deployment) (kube_deployment_spec_replicas)
          match_on: [namespace, deployment]
