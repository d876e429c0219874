{{- if include "allot.hasAgent" . }}
{{- $me := list . "agent" }}
{{ include "allot.account" $me }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "allot.clusterMeta" $me | nindent 2 }}
rules:
  # There is no such kind. The aggregator asks for this right before it takes a report.
  - {apiGroups: [allot.dev], resources: [reports], verbs: [create]}
  {{- if .Values.extendedResources }}
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  {{- end }}
---
{{ include "allot.binding" (append $me "ClusterRole") }}
{{- if include "allot.isOpenShift" . }}
---
# No other built-in constraint admits both hostPath and CAP_SYSLOG. The pod still runs with only what it asks for.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "allot.meta" $me | nindent 2 }}
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [privileged]
    verbs: [use]
---
{{ include "allot.binding" (append $me "Role") }}
{{- end }}
{{- end }}
