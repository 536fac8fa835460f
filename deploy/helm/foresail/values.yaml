image:
  # Required. No image is published: build deploy/Dockerfile, and push it to a registry of yours.
  repository: ""
  tag: ""     # By default the chart's appVersion
  digest: ""  # sha256:..., which takes the place of the tag
  pullPolicy: IfNotPresent
  pullSecrets: []  # Names of Secrets

# The rule file, as in docs/reference/rules.md. Helm does not expand it as a template. A change replaces the pods one by one.
config:
  prometheus:
    url: http://prometheus.monitoring:9090
  # Your groups replace this one, which forecasts Prometheus's own traffic and recommends nothing.
  groups:
    - name: example
      rules:
        - name: prometheus_requests
          expr: sum(rate(prometheus_http_requests_total[5m]))
# The text of a rule file, used in place of `config`: --set-file configFile=foresail.yml
configFile: ""
# File names and their text. They lie beside the rule file, for its `rule_files` to name.
ruleFiles: {}
# Existing Secrets, for `password_file` and the like. A key is the file /etc/foresail/secrets/SECRET/KEY.
secrets: []

logLevel: info
extraArgs: []
env: []

# Each shard is a StatefulSet that forecasts its share of the series.
shards: 1
# For each shard. Its replicas all do the same work, and the generated queries take the largest answer.
replicas: 2
# Time for Prometheus to find and scrape a new pod before a rollout takes the next.
minReadySeconds: 30
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# There is no CPU limit: training runs at the lowest priority, but a throttled container stalls its scrapes too.
resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 1Gi}

# A volume for each replica's trained models. Without it, a new pod trains again while the pretrained network forecasts.
# Kubernetes cannot change these on a StatefulSet that exists: see docs/reference/deployment.md.
persistence:
  enabled: false
  size: 1Gi
  storageClass: ""  # By default the cluster's

service:
  annotations: {}
  extraPorts: []  # For a sidecar

# By default Foresail has no login, and its pages show every workload's load. This limits who can reach them.
networkPolicy:
  enabled: false
  # Peers, as in a NetworkPolicy. Prometheus must be among them. By default, every pod in the release's namespace.
  from:
    - podSelector: {}
  ports: []   # The pods' ports, by name or number. By default `http` and those of service.extraPorts
  egress: []  # Rules, as in a NetworkPolicy. With none, all egress is allowed; with any, allow DNS and Prometheus

# These two need the Prometheus Operator's CRDs, and whatever labels your Prometheus selects them by.
serviceMonitor:
  enabled: false
  labels: {}
  # Any field of the operator's Endpoint. honorLabels is always true.
  endpoint:
    port: http
    interval: 15s
prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's dashboard sidecar.
dashboards:
  enabled: false
  namespace: ""  # By default the release's
  labels: {grafana_dashboard: "1"}
  annotations: {}

# The account has no permissions and no token. It is there for a sidecar's cloud identity.
serviceAccount:
  annotations: {}

# Further containers. Each gets `securityContext` unless it has its own, and can mount a Secret as `secret-NAME`.
sidecars: []
extraVolumes: []
extraVolumeMounts: []

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

livenessProbe:
  httpGet: {path: /-/healthy, port: http}
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /-/ready, port: http}
  periodSeconds: 5
  timeoutSeconds: 3

# One with no labelSelector selects this release's pods.
topologySpreadConstraints:
  - {topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}
  - {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}
affinity: {}
nodeSelector: {}
tolerations: []
priorityClassName: ""
podAnnotations: {}
podLabels: {}

fullnameOverride: ""
