{{- /* One NetworkPolicy. Takes (list ROOT COMPONENT INGRESS EGRESS), with two lists of rules. */}}
{{- define "allot.networkPolicy" }}
{{- $root := first . }}
{{- /* OpenShift's DNS pods listen on 5353. */}}
{{- $dns := fromYaml "ports: [{port: 53, protocol: UDP}, {port: 53}, {port: 5353, protocol: UDP}, {port: 5353}]" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "allot.meta" (slice . 0 2) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "allot.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- with index . 2 }}
  ingress:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  egress:
    {{- concat (list $dns) (index . 3) ($root.Values.networkPolicy.extraEgress | default list) | toYaml | nindent 4 }}
{{- end }}

{{- /* A rule that allows the port of a URL, on any host. */}}
{{- define "allot.egressToUrl" -}}
{{- $url := urlParse . -}}
{{- $port := regexFind ":[0-9]+$" $url.host | trimPrefix ":" | default (eq $url.scheme "http" | ternary "80" "443") -}}
ports: [{port: {{ $port }}}]
{{- end }}

{{- if (.Values.networkPolicy).enabled }}
{{- $own := .Values.networkPolicy }}
{{- $pods := dict }}
{{- range list "agent" "aggregator" "sign-in" }}
{{- $_ := set $pods . (dict "podSelector" (dict "matchLabels" (include "allot.selector" (list $ .) | fromYaml))) }}
{{- end }}
{{- $clients := $own.clients | default (list (dict "namespaceSelector" dict)) }}
{{- $https := dict "port" 7740 }}
{{- $toAggregator := dict "to" (list $pods.aggregator) "ports" (list $https) }}

{{- /* No selector finds the API server. Where its addresses aren't given, it may be anywhere. */}}
{{- $apiServerPorts := list }}
{{- range $own.apiServerPorts | default (list 443 6443 8443 16443) }}
{{- $apiServerPorts = append $apiServerPorts (dict "port" (int .)) }}
{{- end }}
{{- $toApiServer := dict "ports" $apiServerPorts }}
{{- $fromApiServer := dict "ports" (list $https) }}
{{- if include "allot.hasWebhook" . }}
{{- $_ := set $fromApiServer "ports" (list $https (dict "port" (include "allot.webhookPort" . | int))) }}
{{- end }}
{{- with $own.apiServer }}
{{- $_ := set $fromApiServer "from" . }}
{{- end }}

{{- $fromCallers := dict "from" (concat (list $pods.agent (get $pods "sign-in")) $clients) "ports" (list $https) }}
{{- $egress := list $toApiServer }}
{{- $notify := .Values.notifications | default dict }}
{{- $urls := concat (list .Values.aggregator.remoteWrite .Values.aggregator.remoteRead) ($notify.alertmanagers | default list) }}
{{- /* A URL in a Secret can't be read here, so it gets the usual ports. */}}
{{- if $notify.webhookSecret }}{{ $urls = append $urls "https://webhook" }}{{ end }}
{{- if $notify.alertmanagerSecret }}{{ $urls = concat $urls (list "https://alertmanager" "http://alertmanager:9093") }}{{ end }}
{{- range compact $urls }}
{{- $egress = append $egress (include "allot.egressToUrl" . | fromYaml) }}
{{- end }}
{{- include "allot.networkPolicy" (list . "aggregator" (list $fromApiServer $fromCallers) $egress) }}

{{- if include "allot.hasAgent" . }}
{{- $ingress := list }}
{{- if or (.Values.serviceMonitor).enabled $own.clients }}
{{- $ingress = list (dict "from" $clients "ports" (list (dict "port" 7741))) }}
{{- end }}
{{- $egress := .Values.extendedResources | ternary (list $toAggregator $toApiServer) (list $toAggregator) }}
{{- include "allot.networkPolicy" (list . "agent" $ingress $egress) }}
{{- end }}

{{- if include "allot.hasSignIn" . }}
{{- /* A cloud's load balancer calls the pods from outside the cluster. */}}
{{- $ingress := dict "ports" (list (dict "port" 4180)) }}
{{- with $own.clients }}
{{- $_ := set $ingress "from" . }}
{{- end }}
{{- $toIssuer := include "allot.egressToUrl" .Values.ingress.oidc.issuerUrl | fromYaml }}
{{- include "allot.networkPolicy" (list . "sign-in" (list $ingress) (list $toAggregator $toIssuer)) }}
{{- end }}

{{- if include "allot.makesCertificate" . }}
{{- include "allot.networkPolicy" (list . "certificate" list (list $toApiServer)) }}
{{- end }}
{{- if .Values.cleanup.enabled }}
{{- include "allot.networkPolicy" (list . "cleanup" list (list $toApiServer)) }}
{{- end }}
{{- end }}
