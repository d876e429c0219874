{{- $name := include "allot.name" . }}
{{- $me := list . "certificate" }}
# The authority, apart from the keys, so that nodes and people can read it. With cert-manager, the aggregator fills it.
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "allot.meta" (append $me "ca") | nindent 2 }}
{{- with .Values.tls.caBundle }}
data:
  ca.crt: {{ quote . }}
{{- end }}
{{- if include "allot.makesCertificate" . }}
---
# Empty here, so that the chart renders the same each time. The Job below fills it, and pods wait for that.
apiVersion: v1
kind: Secret
metadata:
  {{- include "allot.meta" (append $me "tls") | nindent 2 }}
---
{{ include "allot.account" $me }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "allot.meta" $me | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ $name }}-tls], verbs: [get, patch]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [{{ $name }}-ca], verbs: [patch]}
---
{{ include "allot.binding" (append $me "Role") }}
{{- $arguments := list "certificate" "--hosts" (include "allot.hosts" .) "--namespace" .Release.Namespace "--secret" (printf "%s-tls" $name) "--config-map" (printf "%s-ca" $name) }}
{{- if include "allot.hasWebhook" . }}
{{- $arguments = concat $arguments (list "--webhook" (printf "%s-webhook" $name)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "allot.clusterMeta" $me | nindent 2 }}
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [{{ $name }}-webhook]
    verbs: [patch]
---
{{ include "allot.binding" (append $me "ClusterRole") }}
{{- end }}
{{- $spec := include "allot.job" (append $me $arguments) }}
---
# No hook, so it also works with `helm template | kubectl apply`. A Job can't be changed: each upgrade makes another.
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "allot.meta" (append $me (printf "certificate-%s" (print .Release.Revision $spec | sha256sum | trunc 8))) | nindent 2 }}
spec:
  {{- $spec | nindent 2 }}
{{- end }}
