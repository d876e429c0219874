{{- if (.Values.serviceMonitor).enabled }}
{{- $name := include "allot.name" . }}
{{- $me := list . "metrics" }}
{{- $own := .Values.serviceMonitor }}
# The aggregator's metrics name every node and namespace, so they take these rights. Prometheus gets them through this
# account, and never has to show Allot its own token.
{{ include "allot.account" $me }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "allot.clusterMeta" $me | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [nodes, pods], verbs: [list]}
---
{{ include "allot.binding" (append $me "ClusterRole") }}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  {{- include "allot.meta" $me | nindent 2 }}
  annotations:
    kubernetes.io/service-account.name: {{ $name }}-metrics
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "allot.metaWithLabels" (list . "aggregator" $own.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "allot.selector" (list . "aggregator") | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      # Otherwise the release's namespace would replace each metric's own.
      honorLabels: true
      {{- with $own.interval }}
      interval: {{ quote . }}
      {{- end }}
      authorization:
        credentials: {name: {{ $name }}-metrics, key: token}
      tlsConfig:
        serverName: {{ include "allot.host" . }}
        ca:
          {{- include "allot.authority" . | nindent 10 }}
{{- if include "allot.hasAgent" . }}
---
# A Service with an endpoint on every node would be a burden on the cluster.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "allot.metaWithLabels" (list . "agent" $own.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "allot.selector" (list . "agent") | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      {{- with $own.interval }}
      interval: {{ quote . }}
      {{- end }}
      relabelings:
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: node}
{{- end }}
{{- end }}
