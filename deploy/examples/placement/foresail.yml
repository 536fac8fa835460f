# Part of the same shop, live: for `serve`, `place --config.file` and `generate haproxy`.
prometheus:
  url: http://prometheus.monitoring:9090
groups:
  - name: shop
    rules:
      - name: requests
        expr: sum by (proxy) (rate(haproxy_backend_sessions_total{proxy=~"class:.*"}[1m]))
    placement:
      machines:
        - &node
          name: node-a
          match: {node: node-a}
          cpu: kube_node_status_allocatable{resource="cpu"}
          memory: kube_node_status_allocatable{resource="memory"} / 2^30
        - {<<: *node, name: node-b, match: {node: node-b}}
      links:
        - {bandwidth: 1.25e9}
      instances:
        - &pod
          name: web-0
          service: web
          machine: node-a
          address: 10.0.1.10:8080
          match: {pod: web-0}
          cpu: sum by (pod) (kube_pod_container_resource_requests{namespace="shop", resource="cpu"})
          memory: sum by (pod) (kube_pod_container_resource_requests{namespace="shop", resource="memory"}) / 2^30
          up: kube_pod_status_ready{namespace="shop", condition="true"}
        - {<<: *pod, name: web-1, machine: node-b, address: "10.0.2.10:8080", match: {pod: web-1}}
        - {<<: *pod, name: payment-0, service: payment, address: "10.0.1.11:8080", match: {pod: payment-0}}
        - <<: *pod
          name: payment-1
          service: payment
          machine: node-b
          address: 10.0.2.11:8080
          match: {pod: payment-1}
      classes:
        - name: buy
          weight: 0.9
          paths: [/checkout]
          load: {rule: requests}
          match: {proxy: "class:buy"}
          chain:
            - {service: web, work: 0.01}
            - {service: payment, work: 0.08, bytes: 4000}
        - name: view
          weight: 0.02
          load: {rule: requests}
          match: {proxy: "class:view"}
          chain:
            - {service: web, work: 0.02}
      haproxy:
        entries: {desktop: ":8081", mobile: ":8082", vpn: ":8083"}
        max_requests: 100
