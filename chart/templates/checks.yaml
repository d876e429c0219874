{{- with .Values }}
{{- if and .enforce.replaceWaitingPods (not .enforce.placement) }}
{{- fail "enforce.replaceWaitingPods needs enforce.placement" }}
{{- end }}
{{- if and .tls.existingSecret .tls.certManager.enabled }}
{{- fail "give tls.existingSecret or tls.certManager.enabled, not both" }}
{{- end }}
{{- if and .tls.existingSecret (not .tls.caBundle) }}
{{- fail "tls.existingSecret needs tls.caBundle: add --set-file tls.caBundle=ca.crt" }}
{{- end }}
{{- if and .tls.caBundle (not (or .tls.existingSecret (and .tls.certManager.enabled .tls.certManager.issuerRef))) }}
{{- fail "tls.caBundle needs tls.existingSecret or tls.certManager.issuerRef" }}
{{- end }}
{{- if and .tls.caBundle (not (contains "-----BEGIN CERTIFICATE-----" .tls.caBundle)) }}
{{- fail "tls.caBundle must be PEM text, not base64 or a path: use --set-file" }}
{{- end }}
{{- if ne (empty .aggregator.remoteUsername) (empty .aggregator.remotePasswordSecret) }}
{{- fail "give both aggregator.remoteUsername and aggregator.remotePasswordSecret" }}
{{- end }}
{{- if and .aggregator.remoteUsername .aggregator.remoteTokenSecret }}
{{- fail "give aggregator.remoteUsername or aggregator.remoteTokenSecret, not both" }}
{{- end }}
{{- if and .extendedResources (not (include "allot.hasAgent" $)) }}
{{- fail "extendedResources needs agent.enabled, since the agents put them on their Nodes" }}
{{- end }}
{{- if eq (include "allot.webhookPort" $) "7740" }}
{{- fail "webhook.port must not be 7740, which is the API's" }}
{{- end }}
{{- if (.ingress).enabled }}
{{- if not .ingress.host }}
{{- fail "ingress.enabled needs ingress.host" }}
{{- end }}
{{- $given := compact (list (.ingress.oidc).issuerUrl (.ingress.oidc).clientId (.ingress.oidc).existingSecret) }}
{{- if and $given (ne (len $given) 3) }}
{{- fail "give all of ingress.oidc.issuerUrl, ingress.oidc.clientId and ingress.oidc.existingSecret, or none" }}
{{- end }}
{{- end }}
{{- if and .vendorCrds.install (not .vendorCrds.watch) }}
{{- fail "vendorCrds.install needs vendorCrds.watch" }}
{{- end }}
{{- end }}
