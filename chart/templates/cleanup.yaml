{{- if .Values.cleanup.enabled }}
{{- $me := list . "cleanup" }}
{{- $all := .Values.cleanup.removeExtendedResources }}
# Hooks that run once all else is deleted: any sooner, the webhook could gate more pods and agents restore resources.
{{ include "allot.account" $me }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "allot.clusterMeta" $me | nindent 2 }}
rules:
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations], verbs: [list]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, patch]}
  {{- if .Values.enforce.sizing }}
  - {apiGroups: [""], resources: [pods/resize], verbs: [patch]}
  {{- end }}
  - {apiGroups: [""], resources: [nodes], verbs: [list{{ if $all }}, get{{ end }}]}
  {{- if $all }}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  {{- end }}
---
{{ include "allot.binding" (append $me "ClusterRole") }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "allot.meta" $me | nindent 2 }}
spec:
  {{- include "allot.job" (append $me (list "cleanup" ($all | ternary "--force" "--keep-resources"))) | nindent 2 }}
{{- end }}
