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
{{- if or .Values.enforce.placement .Values.enforce.domains }}true{{ end -}}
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

{{/* What all pods' specs share. Jobs go where the aggregator goes. */}}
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
  fsGroup: 65532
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
