{{- range $part, $values := dict "api" .Values.api "coordinator" .Values.coordinators }}
{{- $labels := include "cubisect.labels" (dict "root" $ "part" $part) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $.Release.Name }}-{{ $part }}
  labels: {{- $labels | nindent 4 }}
spec:
  replicas: {{ $values.replicas }}
  # A new release upgrades the database, which the old one must then not use.
  strategy: { type: Recreate }
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
    spec:
      {{- include "cubisect.pod" $ | nindent 6 }}
      containers:
        - name: {{ $part }}
          image: {{ required "Set images.api to the image that you built with --target api." $.Values.images.api | quote }}
          args: [serve, --no-worker, --host, 0.0.0.0, --port, "8080"]
          envFrom:
            - secretRef: { name: {{ $.Values.secrets.service | quote }} }
          env: {{- include "cubisect.env" $.Values.settings | nindent 12 }}
          ports:
            - { name: http, containerPort: 8080 }
          resources: {{ toJson $values.resources }}
          # A restart does not cure a database that is down, so only readiness asks /healthz.
          startupProbe: { tcpSocket: { port: http }, periodSeconds: 2, failureThreshold: 150 }
          livenessProbe: { tcpSocket: { port: http } }
          readinessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5 }
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          volumeMounts:
            - { name: home, mountPath: /var/lib/cubisect }
      volumes:
        - { name: home, emptyDir: {} }
---
{{- end }}
{{- $api := include "cubisect.labels" (dict "root" . "part" "api") }}
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-api
  labels: {{- $api | nindent 4 }}
spec:
  selector: {{- $api | nindent 4 }}
  # Each pod has its own copies of the repositories, and a worker fetches from the one that it has just asked.
  sessionAffinity: ClientIP
  ports:
    - { name: http, port: 8080, targetPort: http }
