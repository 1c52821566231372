#!/usr/bin/env bash
# scripts/check-chart.sh [KEDA_CRDS.yaml]
# Has a real Kubernetes API server, on the loopback, validate the Helm chart. No pod is run. It needs helm, kubectl,
# kube-apiserver and etcd: conda-forge has them as kubernetes-helm, kubernetes-client, kubernetes-server and etcd.
# Without KEDA's definitions, the objects that scale the workers are left out.
set -euo pipefail
chart=$(dirname "$0")/../infra/helm/cubisect
work=$(mktemp -d)
trap '{ jobs -p | xargs -r kill -KILL; wait; } 2>/dev/null; rm -rf "$work"' EXIT

free_port() { node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => s.close(void console.log(`${s.address().port}`)))'; }
store=http://127.0.0.1:$(free_port) port=$(free_port) token=$(openssl rand -hex 16)
echo "$token,admin,admin,system:masters" >"$work/tokens"
openssl genrsa -out "$work/key" 2048 2>/dev/null
etcd --data-dir "$work/etcd" --listen-client-urls "$store" --advertise-client-urls "$store" \
  --listen-peer-urls "http://127.0.0.1:$(free_port)" &>"$work/etcd.log" &
kube-apiserver --etcd-servers "$store" --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$port" \
  --endpoint-reconciler-type none --cert-dir "$work" --token-auth-file "$work/tokens" \
  --service-account-issuer https://127.0.0.1 --service-account-key-file "$work/key" \
  --service-account-signing-key-file "$work/key" &>"$work/api.log" &

export KUBECONFIG=/dev/null
kube=(kubectl --server "https://127.0.0.1:$port" --token "$token" --certificate-authority "$work/apiserver.crt" --cache-dir "$work/cache")
until "${kube[@]}" get namespace default &>/dev/null; do
  ((SECONDS < 180)) || { tail "$work"/*.log; exit 1; }
  sleep 1
done

scalings=(false)
if (($# > 0)); then
  "${kube[@]}" apply --server-side --filename "$1"
  "${kube[@]}" wait --for condition=Established crd --all
  scalings+=(true)
fi
for scaling in "${scalings[@]}"; do
  values=(--set "images.api=example.invalid/api,images.worker=example.invalid/worker,scaling.enabled=$scaling")
  helm lint --quiet --strict "$chart" "${values[@]}"
  helm template check "$chart" --kube-version 1.30.0 "${values[@]}" |
    "${kube[@]}" apply --dry-run=server --validate=strict --warnings-as-errors --filename -
done
