prometheus:
  url: http://prometheus.monitoring:9090
groups:
  - name: shop
    rules:
      # Two rules scale the storefront. They share one autoscaler, in which the larger count wins.
      - name: web-requests
        expr: sum by (namespace, deployment) (rate(http_requests_total{namespace="shop", deployment="web"}[2m]))
        scale: &web
          target: 50
          startup: 2m
          min: 2
          max: 50
          current: max by (namespace, deployment) (kube_deployment_spec_replicas)
      - name: web-sessions
        expr: sum by (namespace, deployment) (websocket_connections{namespace="shop", deployment="web"})
        scale:
          <<: *web
          target: 2000

      # The broker counts the orders, so there is a load even with no workers. No label of it names their Deployment,
      # but `current` does.
      - name: orders
        expr: sum(rate(queue_messages_published_total{queue="orders"}[2m]))
        scale:
          target: 20
          startup: 30s
          min: 0
          max: 20
          current: max(kube_deployment_spec_replicas{namespace="shop", deployment="order-worker"})
