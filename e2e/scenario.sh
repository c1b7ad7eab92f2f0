#!/usr/bin/env bash
# What the end-to-end test does with the chart. run.sh starts it as the first process of the node's namespaces.
set -euo pipefail
(($$ == 1)) || { echo "Run this through 'make e2e'." >&2; exit 2; }

source e2e/checks.sh
source e2e/node.sh

namespace=rolegate-system
both_configurations=mutatingwebhookconfiguration,validatingwebhookconfiguration

save_state() {
  kubectl --request-timeout=10s get nodes,pods,events --all-namespaces -o wide &> logs/state.log || true
}
trap save_state EXIT

step() {
  echo "== $1"
}

# release COMMAND CHART [FLAG...]
release() {
  helm "$1" rolegate "$2" --namespace $namespace --wait --timeout "${patience}s" "${@:3}" >> logs/helm.log
}

# pods FILTER: applies a jq filter to each pod of the release, and sorts the results.
pods() {
  kubectl -n $namespace get pods -l app.kubernetes.io/name=rolegate -o json | jq -r ".items[] | $1" | sort
}

# Succeeds if there are exactly two pods, both ready. A pod that is stopping counts as a third.
is_settled() {
  [[ $(pods '(.metadata.deletionTimestamp == null and .status.containerStatuses[0].ready)' | xargs) == "true true" ]]
}

settle() {
  kubectl -n $namespace rollout status deployment/rolegate --timeout "${patience}s" > /dev/null
  eventually "two pods are ready and the old ones are gone" is_settled
  expect "the restarts of the containers" "0 0" "$(pods '.status.containerStatuses[0].restartCount' | xargs)"
}

# stored KEY: one key of the Secret that the pods keep.
stored() {
  kubectl -n $namespace get secret rolegate-tls -o json | jq -r ".data[\"$1\"] | @base64d"
}

bundles_match_the_secret() {
  local bundles
  bundles=$(kubectl get $both_configurations rolegate -o json |
    jq -r '[.items[].webhooks[].clientConfig.caBundle] | unique[] | @base64d')
  [[ -n $bundles && $bundles == "$(stored ca.crt)" ]]
}

install_release() {
  kubectl create namespace $namespace > /dev/null
  kubectl label namespace $namespace pod-security.kubernetes.io/enforce=restricted > /dev/null
  release install "$1" --set image.repository=localhost/rolegate,image.pullPolicy=Never
  settle
  eventually "every webhook has the CA" bundles_match_the_secret
}

uninstall_release() {
  helm uninstall rolegate --namespace $namespace --wait >> logs/helm.log
  expect "the webhook configurations that are left" "" "$(kubectl get $both_configurations -o name)"
  forbidden_role after > after.yaml
  eventually "a write passes without rolegate" kubectl create --dry-run=server -f after.yaml
  kubectl delete namespace $namespace --timeout "${patience}s" > /dev/null
  expect "the processes that are left" "" "$(ps -C rolegate -o pid=)"
}

runs_restricted() {
  local process
  expect "the users of the two processes" "65532 65532 65532 65532" "$(ps -C rolegate -o uid=,gid= | xargs)"
  for process in $(ps -C rolegate -o pid=); do
    grep -qx $'CapEff:\t0000000000000000' "/proc/$process/status" || fail "a pod has capabilities"
    grep -q ' / ro,' "/proc/$process/mountinfo" || fail "a pod can write to its root file system"
  done
}

judges_writes() {
  is_denied forbidden-reference "$(forbidden_role refused)"
  valid_objects 0 | kubectl apply --server-side -f - > /dev/null
  expect "a default label" false \
    "$(kubectl get roletemplate written -o json | jq -r '.metadata.labels["auth.cpaas.io/roletemplate.official"]')"

  is_denied invalid-user-binding '{"apiVersion": "auth.alauda.io/v1", "kind": "UserBinding", "metadata": {"name": "empty"}}'
  role selecting '{aggregationRules: [{scope: business-ns, clusterRoleSelectors: [{matchLabels: {team: b}}]}]}' |
    kubectl apply --server-side -f - &> /dev/null
  eventually "a ClusterRole that would widen that role is denied" is_denied wildcard-grant '{
    "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "all", "labels": {"team": "b"}},
    "rules": [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]}' --dry-run=server
}

has_event() {
  kubectl get events --field-selector involvedObject.name=older -o json |
    jq -e 'any(.items[]; .type == "Warning" and (.message | contains("forbidden-reference")))'
}

serves_without_flags() {
  kubectl run plain --image="localhost/rolegate:$VERSION" --image-pull-policy=Never --restart=Never \
    -- serve --metrics-listen=:9090 > /dev/null
  eventually "a pod with no TLS flags is ready" plain_pod_is_ready
  kubectl delete pod plain --wait=false > /dev/null
}

plain_pod_is_ready() {
  kubectl logs plain && curl -fsS "http://$(kubectl get pod plain -o 'jsonpath={.status.podIP}'):9090/readyz"
}

restart() {
  local before
  before=$(pods .metadata.name)
  kubectl -n $namespace rollout restart deployment/rolegate > /dev/null
  settle
  expect "the pods that were not replaced" "" "$(comm -12 <(echo "$before") <(pods .metadata.name))"
}

evict() {
  local pod
  pod=$(pods .metadata.name | sed -n 1p)
  kubectl create --raw "/api/v1/namespaces/$namespace/pods/$pod/eviction" -f - > /dev/null \
    <<< "{\"apiVersion\": \"policy/v1\", \"kind\": \"Eviction\", \"metadata\": {\"name\": \"$pod\"}}"
  kubectl -n $namespace wait --for=delete "pod/$pod" --timeout "${patience}s" > /dev/null
  settle
}

# serves_another_certificate OLD: succeeds if every pod serves the Secret's certificate, and that is not OLD.
serves_another_certificate() {
  local address current
  current=$(stored tls.crt | openssl x509) && [[ $current != "$1" ]] || return 1
  for address in $(pods .status.podIP); do
    [[ $(openssl s_client -connect "$address:9443" < /dev/null | openssl x509) == "$current" ]] || return 1
  done
}

delete_secret() {
  local old
  old=$(stored tls.crt | openssl x509)
  kubectl -n $namespace delete secret rolegate-tls --wait=false > /dev/null
  eventually "both pods serve a new certificate" serves_another_certificate "$old"
  bundles_match_the_secret || fail "the webhooks do not have the new CA"
  # A new pod needs a new connection, so this shows that the API server accepts the new certificate.
  restart
}

# Asks each pod directly, because the API server may keep using one connection.
every_pod_denies_an_empty_role() {
  local address review='{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
    "uid": "1", "operation": "CREATE", "name": "empty", "userInfo": {"username": "admin", "groups": ["system:masters"]},
    "kind": {"group": "auth.alauda.io", "version": "v1beta1", "kind": "RoleTemplate"},
    "object": {"metadata": {"name": "empty", "labels": {"auth.cpaas.io/roletemplate.level": "namespace"}}, "spec": {}}}}'
  for address in $(pods .status.podIP); do
    curl -fsSk --json "$review" "https://$address:9443/validate" |
      jq -e '.response | (.allowed | not) and (.status.message | contains("[empty-role]"))' || return 1
  done
}

change_config() {
  local before
  before=$(pods .metadata.uid)
  role empty '{}' | kubectl create --dry-run=server -f - &> /dev/null || fail "an empty role is denied by default"
  release upgrade manifests/chart --reuse-values --set config.rules.empty-role=deny
  eventually "the kubelet has delivered the config to both pods" every_pod_denies_an_empty_role
  is_denied empty-role "$(role empty '{}')"
  settle
  expect "the pods after a change of config" "$before" "$(pods .metadata.uid)"
}

upgrade() {
  local ca
  ca=$(stored ca.crt)
  expect "the image before the upgrade" "localhost/rolegate:$PREVIOUS_VERSION" "$(pods '.spec.containers[0].image' | uniq)"
  release upgrade manifests/chart --reset-then-reuse-values
  settle
  expect "the image after the upgrade" "localhost/rolegate:$VERSION" "$(pods '.spec.containers[0].image' | uniq)"
  expect "the CA after the upgrade" "$ca" "$(stored ca.crt)"
  bundles_match_the_secret || fail "a webhook does not have the CA after the upgrade"
}

step "Start the cluster"
start_cluster
kubectl create -f manifests/crds > /dev/null
kubectl wait --for=condition=Established crd --all > /dev/null
forbidden_role older | kubectl create -f - > /dev/null

step "Install $VERSION under the restricted Pod Security level"
install_release manifests/chart
runs_restricted
step "Deny bad objects, and add the default labels"
judges_writes
step "Report a stored fault as an Event"
eventually "the role that was stored first has an Event" has_event
step "Serve from the image with no TLS flags"
serves_without_flags
step "Write through a rolling restart"
while_writing restart
step "Write through an eviction"
while_writing evict
step "Write while the Secret is deleted"
while_writing delete_secret
step "Write through a change of config"
while_writing change_config
step "Uninstall"
uninstall_release

step "Install $PREVIOUS_VERSION"
install_release previous/manifests/chart
step "Write through the upgrade to $VERSION"
while_writing upgrade
judges_writes
step "Uninstall"
uninstall_release
