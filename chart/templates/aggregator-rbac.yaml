{{- $me := list . "aggregator" }}
{{- $enforce := .Values.enforce }}
{{ include "allot.account" $me }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "allot.clusterMeta" $me | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [nodes, pods, namespaces, limitranges, resourcequotas], verbs: [list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [list]}
  - apiGroups: [""]
    resources: [serviceaccounts, services, persistentvolumeclaims, persistentvolumes, replicationcontrollers]
    verbs: [list, watch]
  - {apiGroups: [apps], resources: [deployments, statefulsets, replicasets, daemonsets], verbs: [list, watch]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [list, watch]}
  - {apiGroups: [argoproj.io], resources: [rollouts], verbs: [list, watch]}
  - {apiGroups: [apps.kruise.io], resources: [clonesets], verbs: [list, watch]}
  - {apiGroups: [apps.openshift.io], resources: [deploymentconfigs], verbs: [list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims, resourceclaimtemplates, deviceclasses, resourceslices]
    verbs: [list, watch]
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch]}
  - {apiGroups: [autoscaling.k8s.io], resources: [verticalpodautoscalers], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [list, watch]}
  - {apiGroups: [metrics.k8s.io], resources: [nodes, pods], verbs: [list]}
  {{- include "allot.allKinds" (list . "list, watch") | nindent 2 }}
  - {apiGroups: [allot.dev], resources: [findingacceptances, pricelists, sizingpolicies], verbs: [list, watch]}
  # These two only ask who a caller is, and what they may do.
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  # It holds the authority of the cluster's client certificates. A ClusterRole spares the chart a binding in kube-system.
  - {apiGroups: [""], resources: [configmaps], resourceNames: [extension-apiserver-authentication], verbs: [get]}
  {{- if .Values.writeThrough }}
  {{- include "allot.allKinds" (list . "create, patch, delete") | nindent 2 }}
  {{- end }}
  {{- if or .Values.emitEvents $enforce.placement $enforce.scaling $enforce.sizing }}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  {{- end }}
  {{- if $enforce.placement }}
  - {apiGroups: [""], resources: [pods], verbs: [get, patch{{ if $enforce.replaceWaitingPods }}, delete{{ end }}]}
  - {apiGroups: {{ include "allot.policyGroups" . }}, resources: [resourcepolicies/status], verbs: [patch]}
  {{- end }}
  {{- if $enforce.sizing }}
  - {apiGroups: [""], resources: [pods, pods/resize], verbs: [patch]}
  - {apiGroups: [allot.dev], resources: [sizingpolicies/status], verbs: [patch]}
  {{- end }}
  {{- if $enforce.scaling }}
  - {apiGroups: ["*"], resources: ["*/scale"], verbs: [get, patch]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [get, patch]}
  - {apiGroups: {{ include "allot.scheduleGroups" . }}, resources: [cronhorizontalpodautoscalers/status], verbs: [get, patch]}
  {{- end }}
---
{{ include "allot.binding" (append $me "ClusterRole") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "allot.meta" $me | nindent 2 }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ include "allot.name" . }}], verbs: [get, update]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  {{- if and .Values.tls.certManager.enabled (not .Values.tls.caBundle) }}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [{{ include "allot.name" . }}-ca], verbs: [get, patch]}
  {{- end }}
---
{{ include "allot.binding" (append $me "Role") }}
---
# The aggregator would make it too. Made here, it goes with the release.
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: {{ include "allot.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  {{- include "allot.labels" $me | nindent 2 }}
