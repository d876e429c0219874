# shellcheck shell=bash disable=SC2016,SC2154
# Each script of `allot plan` has all that follows the first empty line. It sets `cluster` to kubectl's flags.

# Seconds: for a pod to get a node; for a pod to end or become ready, or a node to join; between two looks.
PENDING_TIMEOUT=${PENDING_TIMEOUT:-60} READY_TIMEOUT=${READY_TIMEOUT:-900} POLL=${POLL:-2}

kubectl() { command kubectl ${cluster[@]+"${cluster[@]}"} "$@"; }
stop() { echo "Stopped: $1. Cordoned nodes stay so; make a new plan, or uncordon them." >&2 && exit 1; }

# await SECONDS PROBLEM COMMAND...
await() {
  local deadline=$((SECONDS + $1)) problem=$2
  until "${@:3}"; do
    ((SECONDS < deadline)) || stop "$problem"
    sleep "$POLL"
  done
}

# Prints a line for each pod that the flags select: NAMESPACE/NAME UID CONTROLLER'S-KIND CONTROLLER'S-UID NODE STATE.
pods() {
  kubectl get pods "$@" -o go-template='{{range .items}}{{$kind := "-"}}{{$owner := "-"}}
    {{- range .metadata.ownerReferences}}{{if .controller}}{{$kind = .kind}}{{$owner = .uid}}{{end}}{{end}}
    {{- $state := "unready"}}
    {{- range .status.conditions}}{{if and (eq .type "Ready") (eq .status "True")}}{{$state = "ready"}}{{end}}{{end}}
    {{- range $key, $value := .metadata.annotations}}
      {{- if eq (print $key "=" $value) "karpenter.sh/do-not-disrupt=true" "cluster-autoscaler.kubernetes.io/safe-to-evict=false"}}
      {{- $state = print $state ",marked"}}{{end}}{{end}}
    {{- if .metadata.deletionTimestamp}}{{$state = "ending"}}{{end}}
    {{- if eq .status.phase "Succeeded" "Failed"}}{{$state = .status.phase}}{{end}}
    {{- .metadata.namespace}}/{{.metadata.name}} {{.metadata.uid}} {{$kind}} {{$owner}} {{or .spec.nodeName "-"}} {{$state}}
{{end}}'
}
pod() { pods -n "${1%%/*}" --field-selector "metadata.name=${1#*/}"; }
evictable_on() { pods -A --field-selector "spec.nodeName=$1" | awk '$3 != "DaemonSet" && $3 != "Node" && $6 ~ /ready/ {print $1}'; }

# try_eviction NAMESPACE/NAME UID. An eviction is refused while its budget still counts the last one.
try_eviction() {
  local now
  printf '{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "%s"}, "deleteOptions": {"preconditions": {"uid": "%s"}}}' \
    "${1#*/}" "$2" | kubectl create --raw "/api/v1/namespaces/${1%%/*}/pods/${1#*/}/eviction" -f - >/dev/null && return
  now=$(pod "$1") && [[ $now != *" $2 "* ]]
}

# stage_of NAMESPACE UID CONTROLLER OLD-UIDS: how far the replacement of an evicted pod has come.
stage_of() {
  pods -n "$1" | OLD=$4 awk -v evicted="$2" -v owner="$3" '
    $2 == evicted { lingers = 1 }
    $4 == owner && $6 != "ending" && !index(ENVIRON["OLD"], $2) { made = 1; if ($5 == "-") waits = 1; if ($6 !~ /^ready|Succeeded/) unready = 1 }
    END { print lingers ? "behind a pod that is terminating" : !made ? "unmade" : waits ? "Pending" : unready ? "unready" : "ready" }'
}

# evict NAMESPACE/NAME NODE. It waits until the replacement is ready, or only has a node if the pod was not ready.
evict() {
  local ns=${1%%/*} all uid owner node state old stage last='' deadline
  all=$(pods -n "$ns")
  read -r _ uid _ owner node state <<<"$(NAME=$1 awk '$1 == ENVIRON["NAME"]' <<<"$all")"
  [[ $node == "$2" && $state == *ready* ]] || { echo "$1 has already left $2" && return; }
  [[ $owner != - ]] || stop "no controller would make $1 again"
  [[ $state != *marked ]] || stop "$1 is marked as not to be disrupted"
  old=$(awk -v owner="$owner" '$4 == owner {printf "%s ", $2}' <<<"$all")
  echo "Evicting $1 from $2"
  await "$READY_TIMEOUT" "the eviction of $1 is refused" try_eviction "$1" "$uid"
  until stage=$(stage_of "$ns" "$uid" "$owner" "$old") && [[ $stage == ready || $stage == "$state" ]]; do
    if [[ $stage != "$last" ]]; then
      last=$stage deadline=$((SECONDS + READY_TIMEOUT))
      [[ $stage != Pending ]] || deadline=$((SECONDS + PENDING_TIMEOUT))
    fi
    ((SECONDS < deadline)) || stop "the replacement of $1 stays $stage"
    sleep "$POLL"
  done
}

# For the pods that an earlier wave has moved there, and that have new names.
evict_the_rest() {
  local left name
  left=$(evictable_on "$1")
  for name in $left; do evict "$name" "$1"; done
}

remove_node() {
  local left
  left=$(evictable_on "$1")
  [[ -z $left ]] || stop "$1 has pods that the plan didn't know of: ${left//$'\n'/ }"
  echo "Removing $1"
  bash -c "$REMOVE_NODE"' "$@"' remove "$1" </dev/null || stop "REMOVE_NODE has failed for $1"
  kubectl delete node --ignore-not-found -- "$1"
}

try_cordon() { kubectl cordon -- "$1" 2>/dev/null; }

has_joined() {
  local state
  state=$(kubectl get node --ignore-not-found -o go-template='{{range .status.conditions}}{{.type}}={{.status}} {{end}}
    {{- range .spec.taints}}{{.key}} {{end}}' -- "$1") &&
    [[ " $state" == *" Ready=True "* && ${state/node.kubernetes.io\/unschedulable/} != *node.kubernetes.io/* ]]
}

daemons_have_nodes() {
  local waiting
  waiting=$(kubectl get pods -A --field-selector spec.nodeName= -o jsonpath='{..matchFields[*].values[*]}') &&
    [[ " $waiting " != *" $1 "* ]]
}

# add_node NAME LIKE ZONE. If the Node gets another name, ADD_NODE prints that.
# It stays cordoned until its DaemonSet pods have their room, which Pending pods would otherwise take.
add_node() {
  local name
  echo "Adding $1"
  name=$(bash -c "$ADD_NODE"' "$@"' add "$@" </dev/null | tail -n 1) || stop "ADD_NODE has failed for $1"
  [[ $name =~ ^[a-z0-9][a-z0-9.-]*$ ]] || name=$1
  await "$READY_TIMEOUT" "node $name doesn't join" try_cordon "$name"
  await "$READY_TIMEOUT" "node $name doesn't become ready" has_joined "$name"
  sleep "$POLL"
  await "$PENDING_TIMEOUT" "a DaemonSet's pod finds no room on $name" daemons_have_nodes "$name"
  kubectl uncordon -- "$name"
}

# The plan counts on Pending pods filling one new node before the next comes.
let_pending_pods_land() {
  local before=none now
  while now=$(pods -A --field-selector spec.nodeName=) && [[ -n $now && $now != "$before" ]]; do
    before=$now
    for _ in 1 2 3 4 5; do sleep "$POLL"; done
  done
}

has_node() { local now && now=$(pod "$1") && [[ $(cut -d' ' -f5 <<<"$now") != - ]]; }
await_node_for() { await "$PENDING_TIMEOUT" "$1 stays Pending" has_node "$1"; }
