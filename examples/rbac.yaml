# The rights that the aggregator and the agent need, for service accounts in the namespace allot.
apiVersion: v1
kind: Namespace
metadata: {name: allot}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: allot-aggregator, namespace: allot}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: allot-agent, namespace: allot}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: allot-aggregator}
rules:
  - {apiGroups: [""], resources: [nodes, pods], verbs: [list, watch]}
  - {apiGroups: [metrics.k8s.io], resources: [nodes, pods], verbs: [list]}
  # create, patch and delete are only for `allot resource add` and `remove`.
  - {apiGroups: [allot.dev], resources: [extendedresources], verbs: [list, watch, create, patch, delete]}
  # Only for --emit-events.
  - {apiGroups: [""], resources: [events], verbs: [create]}
---
# Only for extended resources: otherwise the agent never talks to Kubernetes.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: allot-agent}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: allot-aggregator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: allot-aggregator}
subjects: [{kind: ServiceAccount, name: allot-aggregator, namespace: allot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: allot-agent}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: allot-agent}
subjects: [{kind: ServiceAccount, name: allot-agent, namespace: allot}]
