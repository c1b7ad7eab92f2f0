# shellcheck shell=bash
# The assertions of the end-to-end test, and the client that writes without a pause.

# Only a failing test waits this many seconds, so it allows for a very busy machine.
patience=300

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# eventually DESCRIPTION COMMAND...: repeats the command until it succeeds.
eventually() {
  local deadline=$((SECONDS + patience)) output
  until output=$("${@:2}" 2>&1); do
    ((SECONDS < deadline)) || fail "gave up waiting until $1: $output"
    sleep 1
  done
}

# expect DESCRIPTION EXPECTED ACTUAL
expect() {
  [[ $3 == "$2" ]] || fail "$1: expected '$2', but got '$3'"
}

# is_denied RULE MANIFEST [FLAG...]: succeeds if that rule stops the object from being stored.
is_denied() {
  local output
  if ! output=$(kubectl apply --server-side --validate=false "${@:3}" -f - <<< "$2" 2>&1) &&
    [[ $output == *"denied the request"*"[$1]"* ]]; then
    return 0
  fi
  echo "expected a denial by $1, but got: $output" >&2
  return 1
}

# role NAME SPEC
role() {
  printf '%s\n' 'apiVersion: auth.alauda.io/v1beta1' 'kind: RoleTemplate' "metadata: {name: $1}" "spec: $2"
}

forbidden_role() {
  role "$1" '{rules: [{functionResourceRef: acp-namespace-resource-manage, verbs: [get]}]}'
}

# One valid object of each judged kind. They differ for each number, so that the API server has to call rolegate.
valid_objects() {
  local permission="{apiGroups: [''], resources: [pods], verbs: [get], resourceNames: [pod-$1]}"
  cat << END
---
$(role written "{customRules: [$permission]}")
---
apiVersion: auth.alauda.io/v1beta1
kind: FunctionResource
metadata: {name: written}
spec: {rules: [{apiGroup: example.com, resources: [things$1], bindScope: namespace, bindCluster: unlimit}]}
---
apiVersion: auth.alauda.io/v1
kind: UserBinding
metadata: {name: written}
spec:
  roleRef: written
  scope: namespace
  subjects: [{kind: User, name: user-$1}]
  constraint: [{cluster: a, project: a, namespace: a}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: written, labels: {team: a}}
rules: [$permission]
---
apiVersion: clusterpulse.io/v1alpha1
kind: MetricSource
metadata: {name: written, namespace: default}
spec: {source: {apiVersion: v1, kind: Pod}, fields: [{name: field$1, path: spec.nodeName}], rbac: {resourceTypeName: written}}
---
apiVersion: clusterpulse.io/v1alpha1
kind: MonitorAccessPolicy
metadata: {name: written, namespace: default}
spec:
  identity: {subjects: {groups: [team-$1]}}
  access: {effect: Allow}
  scope: {clusters: {rules: [{selector: {matchNames: [dev]}}]}}
END
}

# Each round makes six writes that must be stored and one that must be denied. It never retries.
write_until_stopped() {
  local round=0 deadline=$((SECONDS + 3 * patience))
  while [[ ! -e stop-writing ]]; do
    ((SECONDS < deadline))
    ((++round))
    valid_objects $round | kubectl apply --server-side --validate=false -f - > /dev/null
    is_denied forbidden-reference "$(forbidden_role refused)"
    echo $((round * 7)) > writes
  done
}

# while_writing COMMAND...: runs the command, and fails if any write gets a wrong answer in that time.
while_writing() {
  rm -f stop-writing writes
  write_until_stopped 2> logs/writer.log &
  local writer=$!
  until [[ -s writes ]] || ! kill -0 "$writer" 2> /dev/null; do sleep 0.2; done
  "$@"
  touch stop-writing
  wait "$writer" || fail "a write went wrong: $(tail logs/writer.log)"
  echo "   All $(< writes) writes got the right answer."
}
