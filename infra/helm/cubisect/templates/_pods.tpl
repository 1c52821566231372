{{- define "cubisect.labels" -}}
app.kubernetes.io/name: cubisect
app.kubernetes.io/instance: {{ .root.Release.Name }}
app.kubernetes.io/component: {{ .part }}
{{- end }}

{{- define "cubisect.url" -}}
http://{{ .Release.Name }}-api.{{ .Release.Namespace }}.svc:8080
{{- end }}

{{- define "cubisect.env" -}}
{{- range $name, $value := . }}
- name: {{ $name }}
  value: {{ ternary ($value | toJson) ($value | toString) (kindIs "float64" $value) | quote }}
{{- end }}
{{- end }}

{{- define "cubisect.pod" -}}
automountServiceAccountToken: false
# A Service's variables could be taken for settings, as CUBISECT_PORT would.
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.images.pullSecrets }}
{{- end }}
