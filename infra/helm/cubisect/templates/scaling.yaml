{{- if .Values.scaling.enabled }}
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: {{ .Release.Name }}-worker
spec:
  secretTargetRef:
    - { parameter: token, name: {{ .Values.secrets.worker | quote }}, key: CUBISECT_TOKEN }
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ .Release.Name }}-worker
spec:
  scaleTargetRef:
    name: {{ .Release.Name }}-worker
  minReplicaCount: {{ .Values.scaling.min }}
  maxReplicaCount: {{ .Values.scaling.max }}
  pollingInterval: 10
  cooldownPeriod: {{ .Values.scaling.idleSeconds }}
  triggers:
    # Running trials count too, or workers would be stopped as soon as they had taken all that waited.
    - type: metrics-api
      metadata:
        url: {{ include "cubisect.url" . }}/api/v1/fleet/demand
        valueLocation: trials
        targetValue: {{ .Values.scaling.trialsPerWorker | quote }}
        authMode: bearer
      authenticationRef:
        name: {{ .Release.Name }}-worker
{{- end }}
