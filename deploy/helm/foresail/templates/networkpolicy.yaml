{{- with .Values.networkPolicy }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "foresail.metadata" (dict "root" $) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "foresail.selectorLabels" $ | nindent 6 }}
  policyTypes: [Ingress{{ if .egress }}, Egress{{ end }}]
  ingress:
    - from: {{- toYaml .from | nindent 8 }}
      ports:
        {{- range .ports }}
        - port: {{ toJson . }}
        {{- else }}
        - port: http
        {{- range $.Values.service.extraPorts }}
        - port: {{ .targetPort | default .port | toJson }}
          protocol: {{ .protocol | default "TCP" | quote }}
        {{- end }}
        {{- end }}
  {{- with .egress }}
  egress: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
