# shellcheck shell=bash
# Starts a cluster of one node. scenario.sh sources this inside the namespaces that run.sh made.
# These addresses exist only in that network namespace.

node_address=10.96.0.1
service_range=10.96.0.0/24
pod_range=10.244.0.0/24
export KUBECONFIG=$PWD/kubeconfig

# start PROGRAM [ARG...]: runs it in the background, until the namespaces end.
start() {
  "$@" &> "logs/$1.log" &
  disown
}

prepare_namespaces() {
  local folder
  for folder in /run /var/lib /var/log /opt /usr/libexec; do
    [[ ! -d $folder ]] || mount -t tmpfs -o mode=755 tmpfs "$folder"
  done
  mount --make-rshared /
  mkdir /var/log/pods logs/pods
  mount --bind logs/pods /var/log/pods
  hostname node
  ip link set lo up
  # The API server listens on the address of its own Service, so no kube-proxy is needed.
  ip address add "$node_address/32" dev lo
}

make_credentials() {
  local token new_certificate=(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1)
  "${new_certificate[@]}" -subj /CN=cluster-ca -keyout ca.key -out ca.crt
  "${new_certificate[@]}" -subj /CN=kube-apiserver -keyout server.key -out server.crt -CA ca.crt -CAkey ca.key \
    -addext basicConstraints=CA:FALSE -addext "subjectAltName=IP:$node_address"
  openssl genrsa -out signer.key
  token=$(openssl rand -hex 16)
  echo "$token,admin,admin,system:masters" > tokens.csv
  kubectl config set-cluster e2e --server="https://$node_address" --certificate-authority=ca.crt --embed-certs
  kubectl config set-credentials admin --token="$token"
  kubectl config set-context e2e --cluster=e2e --user=admin
  kubectl config use-context e2e
} &> logs/credentials.log

start_control_plane() {
  start etcd --data-dir=/var/lib/etcd --unsafe-no-fsync
  # With aggregator routing, the API server calls a webhook at the address of one of its ready pods.
  start kube-apiserver --etcd-servers=http://127.0.0.1:2379 --enable-aggregator-routing \
    --advertise-address="$node_address" --secure-port=443 --service-cluster-ip-range="$service_range" \
    --tls-cert-file=server.crt --tls-private-key-file=server.key --token-auth-file=tokens.csv --authorization-mode=RBAC \
    --service-account-issuer=https://localhost --service-account-key-file=signer.key \
    --service-account-signing-key-file=signer.key --kubelet-preferred-address-types=InternalIP
  eventually "the API server is ready" kubectl get --raw /readyz
  start kube-controller-manager --kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0 \
    --use-service-account-credentials --root-ca-file=ca.crt --service-account-private-key-file=signer.key
  start kube-scheduler --kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0
}

start_containerd() {
  mkdir cni-config
  cat > cni-config/bridge.conflist << END
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "bridge", "isDefaultGateway": true,
  "ipam": {"type": "host-local", "ranges": [[{"subnet": "$pod_range"}]]}}]}
END
  cat > containerd.toml << END
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:1"
disable_cgroup = true
disable_apparmor = true
disable_hugetlb_controller = true
restrict_oom_score_adj = true
containerd.snapshotter = "native"
cni = {bin_dir = "$PWD/cni", conf_dir = "$PWD/cni-config"}
END
  start containerd --config containerd.toml
  eventually "containerd is ready" ctr version
  local image
  for image in images/*.tar; do
    ctr --namespace k8s.io images import --snapshotter native "$image" > /dev/null
  done
}

start_kubelet() {
  cat > kubelet.yaml << END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
featureGates: {KubeletInUserNamespace: true}
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
localStorageCapacityIsolation: false
makeIPTablesUtilChains: false
resolvConf: ""
# A changed ConfigMap reaches the pods within this time. The default is a minute.
syncFrequency: 5s
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
END
  start kubelet --config=kubelet.yaml --kubeconfig="$KUBECONFIG" --node-ip="$node_address"
  eventually "the node is ready" kubectl wait --for=condition=Ready node/node --timeout=0
}

start_cluster() {
  prepare_namespaces
  make_credentials
  start_control_plane
  start_containerd
  start_kubelet
}
