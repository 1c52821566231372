{{- $labels := include "cubisect.labels" (dict "root" . "part" "worker") }}
{{- with .Values.workers }}
{{- $sized := dict
  "CUBISECT_CORES" .cores
  "CUBISECT_MAX_MEMORY" (printf "%dMB" (div (mul .memoryGiB 2048) 5))
  "CUBISECT_CACHE_SIZE" (printf "%dMB" (mul .diskGiB 512))
  "CUBISECT_DRAIN_SECONDS" .drainSeconds }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $.Release.Name }}-worker
  labels: {{- $labels | nindent 4 }}
spec:
  {{- if not $.Values.scaling.enabled }}
  replicas: {{ .replicas }}
  {{- end }}
  # A new pod may need the GPU that an old one holds.
  strategy: { type: Recreate }
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
    spec:
      {{- include "cubisect.pod" $ | nindent 6 }}
      {{- with .runtimeClassName }}
      runtimeClassName: {{ . | quote }}
      {{- end }}
      nodeSelector: {{ toJson .nodeSelector }}
      tolerations: {{ toJson .tolerations }}
      terminationGracePeriodSeconds: {{ add .drainSeconds 30 }}
      containers:
        - name: worker
          image: {{ required "Set images.worker to the image that you built with --target worker." $.Values.images.worker | quote }}
          args: [worker, --server, {{ include "cubisect.url" $ | quote }}, --health-port, "8081"]
          env:
            - name: CUBISECT_TOKEN
              valueFrom:
                secretKeyRef: { name: {{ $.Values.secrets.worker | quote }}, key: CUBISECT_TOKEN }
            {{- include "cubisect.env" (mergeOverwrite $sized .settings) | nindent 12 }}
          ports:
            - { name: health, containerPort: 8081 }
          resources:
            requests:
              cpu: {{ .cores }}
              memory: {{ .memoryGiB }}Gi
              ephemeral-storage: {{ .diskGiB }}Gi
            limits:
              memory: {{ .memoryGiB }}Gi
              {{- if .gpus }}
              nvidia.com/gpu: {{ .gpus }}
              {{- end }}
          # The port opens once the worker has built its runner and joined the fleet.
          startupProbe: { httpGet: { path: /healthz, port: health }, periodSeconds: 5, failureThreshold: 120 }
          livenessProbe: { httpGet: { path: /healthz, port: health }, periodSeconds: 30, timeoutSeconds: 20 }
          securityContext: {{ toJson .securityContext }}
          volumeMounts:
            - { name: home, mountPath: /var/lib/cubisect }
      volumes:
        - { name: home, emptyDir: {} }
{{- end }}
