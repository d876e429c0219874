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
{{- if and .vendorCrds.install (not .vendorCrds.watch) }}
{{- fail "vendorCrds.install needs vendorCrds.watch" }}
{{- end }}
{{- end }}
