# Build both from infra/docker/Dockerfile, with --target api and --target worker. They must be of one release.
images:
  api: ""
  worker: ""
  pullSecrets: []

secrets:
  # Holds DATABASE_URL, REDIS_URL and the admin's CUBISECT_TOKEN, and any other setting that is secret.
  service: cubisect
  # Holds only CUBISECT_TOKEN, from `cubisect token create NAME --role worker`.
  worker: cubisect-worker

# The settings of `serve`: see docs/operating.md.
settings:
  CUBISECT_EXPECT_GPUS: "1"
  CUBISECT_HOSTS: >-
    conda.anaconda.org, pypi.org, files.pythonhosted.org, download.pytorch.org, pypi.nvidia.com,
    *.julialang.org, *.julialang.net, github.com, *.github.com, *.githubusercontent.com, gitlab.com

api:
  replicas: 1
  resources:
    requests: { cpu: 500m, memory: 512Mi }
    limits: { memory: 2Gi }

# The API's pods lead jobs too. These lead more, and get no requests.
coordinators:
  replicas: 1
  resources:
    requests: { cpu: 500m, memory: 512Mi }
    limits: { memory: 2Gi }

workers:
  gpus: 1
  cores: 8
  memoryGiB: 64
  diskGiB: 100
  # How long running trials may take to finish when a pod is stopped.
  drainSeconds: 300
  # Used only when scaling is off.
  replicas: 1
  settings: {}
  runtimeClassName: ""
  nodeSelector: {}
  tolerations:
    - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
  # Each trial's sandbox is made of namespaces, which the default profiles forbid.
  securityContext:
    runAsNonRoot: true
    runAsUser: 1000
    allowPrivilegeEscalation: false
    capabilities: { drop: [ALL] }
    seccompProfile: { type: Unconfined }
    appArmorProfile: { type: Unconfined }

# Needs KEDA in the cluster.
scaling:
  enabled: true
  min: 0
  max: 8
  # One worker is kept for this many trials that wait or run.
  trialsPerWorker: 4
  idleSeconds: 300
