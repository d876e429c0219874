{{- if .Values.vendorCrds.install }}
{{- $plurals := dict "scheduling.vke.volcengine.com" "resourcepolicies" "autoscaling.kce.ksyun.com" "cronhorizontalpodautoscalers" "autoscaling.alibabacloud.com" "cronhorizontalpodautoscalers" }}
{{- range $group, $plural := $plurals }}
---
{{ $.Files.Get (printf "crds/%s.yaml" $plural) | replace "allot.dev" $group | replace "v1alpha1" "v1beta1" }}
{{- end }}
{{- end }}
