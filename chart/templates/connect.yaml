{{- if dig "enabled" true (.Values.connect | default dict) }}
{{- $name := include "allot.name" . }}
{{- $me := list . "connect" }}
{{- $own := .Values.connect | default dict }}
{{- /* A cluster has one record. A second release leaves it to the first. */}}
{{- $existing := ((lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "allot-connect").metadata).annotations | default dict }}
{{- $isOurs := and (eq (get $existing "allot.dev/release") .Release.Name) (eq (get $existing "allot.dev/namespace") .Release.Namespace) }}
{{- if or $isOurs (not (get $existing "allot.dev/release")) }}
{{- $pods := list }}
{{- $ports := list }}
{{- range until (int .Values.aggregator.replicas) }}
{{- $pods = append $pods (printf "%s-aggregator-%d" $name .) }}
{{- $ports = append $ports (printf "https:%s:7740" (last $pods)) }}
{{- end }}
{{- $subjects := list }}
{{- range dig "groups" (list "system:authenticated") $own }}
{{- $subjects = append $subjects (dict "apiGroup" "rbac.authorization.k8s.io" "kind" "Group" "name" .) }}
{{- end }}
# The CLI looks for this name, and trusts what the annotations say: only a cluster's administrator can write them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: allot-connect
  {{- include "allot.labels" $me | nindent 2 }}
  annotations:
    allot.dev/release: {{ quote .Release.Name }}
    allot.dev/namespace: {{ quote .Release.Namespace }}
    allot.dev/pods: {{ join "," $pods | quote }}
    allot.dev/port: "7740"
    allot.dev/server-name: {{ include "allot.host" . | quote }}
    allot.dev/ca-config-map: {{ $name }}-ca
    allot.dev/port-forward: {{ $own.portForward | default false | toString | quote }}
rules:
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], resourceNames: [allot-connect], verbs: [get]}
---
# This leads only to the aggregator's door. What a caller sees behind it follows from their own rights.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "allot.meta" $me | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [{{ $name }}-ca], verbs: [get]}
  - {apiGroups: [""], resources: [pods/proxy], resourceNames: {{ toJson $ports }}, verbs: [get]}
  {{- if $own.portForward }}
  - {apiGroups: [""], resources: [pods/portforward], resourceNames: {{ toJson $pods }}, verbs: [get, create]}
  {{- end }}
{{- with $subjects }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "allot.clusterMeta" $me | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: allot-connect}
subjects: {{ toJson . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "allot.meta" $me | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-connect}
subjects: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}
