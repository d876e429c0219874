# The rights that the aggregator and the agent need without the chart, for service accounts in the namespace allot.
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
  - {apiGroups: [""], resources: [nodes, pods, namespaces, limitranges, resourcequotas], verbs: [list, watch]}
  - apiGroups: [""]
    resources: [serviceaccounts, services, persistentvolumeclaims, persistentvolumes, replicationcontrollers]
    verbs: [list, watch]
  - {apiGroups: [apps], resources: [deployments, statefulsets, replicasets, daemonsets], verbs: [list, watch]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [list, watch]}
  - {apiGroups: [argoproj.io], resources: [rollouts], verbs: [list, watch]}
  - {apiGroups: [apps.kruise.io], resources: [clonesets], verbs: [list, watch]}
  - {apiGroups: [apps.openshift.io], resources: [deploymentconfigs], verbs: [list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims, resourceclaimtemplates, deviceclasses, resourceslices]
    verbs: [list, watch]
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch]}
  - {apiGroups: [autoscaling.k8s.io], resources: [verticalpodautoscalers], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [list, watch]}
  - {apiGroups: [metrics.k8s.io], resources: [nodes, pods], verbs: [list]}
  # create, patch and delete are only for the routes that write these objects.
  - apiGroups: [allot.dev]
    resources: [extendedresources, resourcepolicies, schedulerdomains, cronhorizontalpodautoscalers]
    verbs: [list, watch, create, patch, delete]
  - {apiGroups: [allot.dev], resources: [findingacceptances, pricelists, sizingpolicies], verbs: [list, watch]}
  # create is only for --emit-events and --enforce.
  - {apiGroups: [""], resources: [events], verbs: [list, create]}
  # Only for --enforce placement; delete only for --replace-waiting-pods.
  - {apiGroups: [""], resources: [pods], verbs: [get, patch, delete]}
  - {apiGroups: [allot.dev], resources: [resourcepolicies/status], verbs: [patch]}
  # Only for --enforce scaling.
  - {apiGroups: ["*"], resources: ["*/scale"], verbs: [get, patch]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [get, patch]}
  - {apiGroups: [allot.dev], resources: [cronhorizontalpodautoscalers/status], verbs: [get, patch]}
  # Only for --enforce sizing.
  - {apiGroups: [""], resources: [pods, pods/resize], verbs: [patch]}
  - {apiGroups: [allot.dev], resources: [sizingpolicies/status], verbs: [patch]}
  # Only for --kubernetes-auth.
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
# Only for --leader-elect.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: allot-aggregator, namespace: allot}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [allot], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: allot-aggregator, namespace: allot}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: allot-aggregator}
subjects: [{kind: ServiceAccount, name: allot-aggregator, namespace: allot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: allot-agent}
rules:
  # Only for an aggregator with --kubernetes-auth, which asks for this right before it takes a report.
  - {apiGroups: [allot.dev], resources: [reports], verbs: [create]}
  # Only for extended resources. These reach every Node: the chart adds a policy that holds each agent to its own.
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
