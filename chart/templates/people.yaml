# Roles to bind people to. The aggregator asks Kubernetes whether a caller has these rights.
{{- range $role := list "reader" "administrator" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "allot.clusterMeta" (list $ $role) | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [nodes, pods, events, resourcequotas, limitranges], verbs: [list]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets, replicasets], verbs: [list]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list]}
  {{- include "allot.allKinds" (list $ "get, list, watch") | nindent 2 }}
  - {apiGroups: [allot.dev], resources: [findingacceptances, pricelists, sizingpolicies], verbs: [get, list, watch]}
  {{- if eq $role "administrator" }}
  - {apiGroups: [allot.dev], resources: [findingacceptances, pricelists, sizingpolicies], verbs: [create, update, patch, delete]}
  {{- include "allot.allKinds" (list $ "create, update, patch, delete") | nindent 2 }}
  - {apiGroups: [""], resources: [pods], verbs: [patch]}
  - {apiGroups: [allot.dev], resources: [backups], verbs: [get]}
  - {apiGroups: [allot.dev], resources: [notifications], verbs: [create]}
  {{- end }}
{{- end }}
{{- range $role, $verbs := dict "view" "get, list, watch" "edit" "create, update, patch, delete" }}
---
# Whoever may {{ $role }} a namespace may {{ $role }} its policies and schedules.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "allot.clusterMeta" (list $ $role) | nindent 2 }}
    rbac.authorization.k8s.io/aggregate-to-{{ $role }}: "true"
rules:
  {{- include "allot.namespacedKinds" (list $ $verbs) | nindent 2 }}
  - {apiGroups: [allot.dev], resources: [sizingpolicies], verbs: [{{ $verbs }}]}
{{- end }}
