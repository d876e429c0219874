{{- define "allot.name" -}}
{{- contains "allot" .Release.Name | ternary .Release.Name (printf "%s-allot" .Release.Name) | trunc 36 | trimSuffix "-" -}}
{{- end -}}

{{/* The name by which agents know the aggregator. */}}
{{- define "allot.host" -}}
{{ include "allot.name" . }}-aggregator.{{ .Release.Namespace }}.svc
{{- end -}}

{{- define "allot.hosts" -}}
{{- concat (list (include "allot.host" .) (printf "%s-webhook.%s.svc" (include "allot.name" .) .Release.Namespace) "localhost" "127.0.0.1") .Values.tls.extraHosts | join "," -}}
{{- end -}}

{{- define "allot.hasWebhook" -}}
{{- if or .Values.enforce.placement .Values.enforce.domains .Values.enforce.sizing }}true{{ end -}}
{{- end -}}

{{/*
`helm upgrade --reuse-values` replaces values.yaml with that of the installed release. So a value that 0.1.0 didn't have
may be missing, along with its parents, and its default must also stand where it is used.
*/}}

{{- define "allot.webhookPort" -}}
{{- (.Values.webhook).port | default 10250 | int -}}
{{- end -}}

{{- define "allot.hasAgent" -}}
{{- if dig "enabled" true .Values.agent }}true{{ end -}}
{{- end -}}

{{- define "allot.hasSignIn" -}}
{{- if and (.Values.ingress).enabled ((.Values.ingress).oidc).issuerUrl }}true{{ end -}}
{{- end -}}

{{- define "allot.isOpenShift" -}}
{{- $found := .Capabilities.APIVersions.Has "security.openshift.io/v1" -}}
{{- if kindIs "bool" .Values.openShift | ternary .Values.openShift $found }}true{{ end -}}
{{- end -}}

{{/* Where the certificate of the aggregator's authority is. */}}
{{- define "allot.authority" -}}
{{- if and .Values.tls.certManager.enabled (not .Values.tls.caBundle) -}}
secret: {name: {{ include "allot.name" . }}-tls, key: ca.crt}
{{- else -}}
configMap: {name: {{ include "allot.name" . }}-ca, key: ca.crt}
{{- end -}}
{{- end -}}

{{/* The bytes in a quantity of memory. */}}
{{- define "allot.bytes" -}}
{{- $units := dict "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 -}}
{{- $unit := toString . | regexFind "[kKMGT]i?$" -}}
{{- mulf (toString . | trimSuffix $unit) (get $units $unit | default 1) -}}
{{- end -}}

{{/* Kubernetes would refuse a request above the limit, so the default limit gives way to such a request. */}}
{{- define "allot.aggregatorResources" -}}
{{- $resources := deepCopy (.Values.aggregator.resources | default dict) -}}
{{- $request := include "allot.bytes" (($resources.requests).memory | default 0) | float64 -}}
{{- if and (eq (toString ($resources.limits).memory) "3Gi") (gt $request (include "allot.bytes" "3Gi" | float64)) -}}
{{- $_ := unset $resources.limits "memory" -}}
{{- end -}}
{{- toJson $resources -}}
{{- end -}}

{{- define "allot.makesCertificate" -}}
{{- if not (or .Values.tls.certManager.enabled .Values.tls.existingSecret) }}true{{ end -}}
{{- end -}}

{{- define "allot.tlsSecret" -}}
{{- .Values.tls.existingSecret | default (printf "%s-tls" (include "allot.name" .)) -}}
{{- end -}}

{{/* Those below take (list ROOT COMPONENT). */}}

{{- define "allot.selector" -}}
app.kubernetes.io/name: allot
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ index . 1 }}
{{- end -}}

{{- define "allot.labels" -}}
labels:
  {{- include "allot.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end -}}

{{/* The metadata of an object that is named after its component, or after a third argument. */}}
{{- define "allot.clusterMeta" -}}
name: {{ include "allot.name" (first .) }}-{{ last . }}
{{ include "allot.labels" . }}
{{- if eq (index . 1) "cleanup" }}
annotations:
  helm.sh/hook: post-delete
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
{{- end -}}

{{- define "allot.meta" -}}
namespace: {{ (first .).Release.Namespace | quote }}
{{ include "allot.clusterMeta" . }}
{{- end -}}

{{/* Takes (list ROOT COMPONENT LABELS). */}}
{{- define "allot.metaWithLabels" -}}
{{- $meta := include "allot.meta" (initial .) | fromYaml -}}
{{- mergeOverwrite $meta (dict "labels" (last . | default dict)) | toYaml -}}
{{- end -}}

{{- define "allot.image" -}}
{{- $root := first . -}}
{{- $image := $root.Values.image -}}
image: {{ printf "%s/allot-%s:%s" (trimSuffix "/" $image.registry) (last .) ($image.tag | default $root.Chart.AppVersion) | trimPrefix "/" | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
{{- end -}}

{{- define "allot.account" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "allot.meta" . | nindent 2 }}
{{- end -}}

{{/* Binds the component's account to its role. Takes (list ROOT COMPONENT KIND), with Role or ClusterRole. */}}
{{- define "allot.binding" -}}
{{- $name := printf "%s-%s" (include "allot.name" (first .)) (index . 1) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ last . }}Binding
metadata:
  {{- include (eq (last .) "Role" | ternary "allot.meta" "allot.clusterMeta") (initial .) | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ last . }}, name: {{ $name }}}
subjects: [{kind: ServiceAccount, name: {{ $name }}, namespace: {{ (first .).Release.Namespace | quote }}}]
{{- end -}}

{{/* What all pods' specs share. The others go where the aggregator goes. */}}
{{- define "allot.pod" -}}
{{- $root := first . -}}
{{- $own := eq (last .) "agent" | ternary $root.Values.agent $root.Values.aggregator -}}
serviceAccountName: {{ include "allot.name" $root }}-{{ last . }}
# The variables for a Service would begin with ALLOT_, as the programs' settings do.
enableServiceLinks: false
nodeSelector: {{ toJson $own.nodeSelector }}
{{- with $own.tolerations }}
tolerations: {{ toJson . }}
{{- end }}
{{- with $own.priorityClassName }}
priorityClassName: {{ quote . }}
{{- end }}
{{- with $root.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
securityContext:
  seccompProfile: {type: RuntimeDefault}
  {{- if ne (last .) "agent" }}
  runAsNonRoot: true
  {{- /* OpenShift picks the user and the group from the namespace's range, and refuses any other. */}}
  {{- if not (include "allot.isOpenShift" $root) }}
  fsGroup: 65532
  {{- if eq (last .) "sign-in" }}
  runAsUser: 65532
  {{- end }}
  {{- end }}
  fsGroupChangePolicy: OnRootMismatch
  {{- end }}
{{- end -}}

{{/* Takes the list of capabilities to keep. */}}
{{- define "allot.confined" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]{{ with . }}, add: {{ toJson . }}{{ end }}}
{{- end -}}

{{/* The spec of a Job that runs the CLI. Takes (list ROOT COMPONENT ARGUMENTS). */}}
{{- define "allot.job" -}}
{{- $root := first . -}}
backoffLimit: 6
template:
  metadata:
    {{- include "allot.labels" . | nindent 4 }}
  spec:
    {{- include "allot.pod" (initial .) | nindent 4 }}
    restartPolicy: Never
    containers:
      - name: allot
        {{- include "allot.image" (list $root "aggregator") | nindent 8 }}
        command: [/usr/bin/allot]
        args: {{ toJson (last .) }}
        {{- with $root.Values.aggregator.env }}
        env: {{ toJson . }}
        {{- end }}
        resources:
          requests: {cpu: 10m, memory: 32Mi}
          {{- /* The cleanup holds all pods and nodes in memory, as the aggregator does. */}}
          {{- $limit := eq (index . 1) "cleanup" | ternary (($root.Values.aggregator.resources).limits).memory "256Mi" }}
          limits: {memory: {{ $limit | default "3Gi" | toJson }}}
        {{- include "allot.confined" list | nindent 8 }}
{{- end -}}

{{/* The API groups in which policies, and schedules, are watched. */}}
{{- define "allot.policyGroups" -}}
[allot.dev{{ if .Values.vendorCrds.watch }}, scheduling.vke.volcengine.com{{ end }}]
{{- end -}}

{{- define "allot.scheduleGroups" -}}
[allot.dev{{ if .Values.vendorCrds.watch }}, autoscaling.kce.ksyun.com, autoscaling.alibabacloud.com{{ end }}]
{{- end -}}

{{/* Rules for the policies and schedules of every watched group. Takes (list ROOT VERBS). */}}
{{- define "allot.namespacedKinds" -}}
- {apiGroups: {{ include "allot.policyGroups" (first .) }}, resources: [resourcepolicies], verbs: [{{ last . }}]}
- {apiGroups: {{ include "allot.scheduleGroups" (first .) }}, resources: [cronhorizontalpodautoscalers], verbs: [{{ last . }}]}
{{- end -}}

{{- define "allot.allKinds" -}}
{{ include "allot.namespacedKinds" . }}
- {apiGroups: [allot.dev], resources: [extendedresources, schedulerdomains], verbs: [{{ last . }}]}
{{- end -}}
