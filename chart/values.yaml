image:
  # What goes before /allot-agent and /allot-aggregator: the place that you pushed them to.
  registry: ""
  # Empty: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# Each of these lets Allot change something in the cluster, and grants just the rights for that.
enforce:
  # Hold pods to their ResourcePolicy's subsets.
  placement: false
  # With placement: delete a Pending pod whose replacement would get another subset.
  replaceWaitingPods: false
  # Hold pods to SchedulerDomains.
  domains: false
  # Fire CronHorizontalPodAutoscalers.
  scaling: false
# Agents put ExtendedResources on their own Nodes.
extendedResources: false
# Each OOM kill leaves an Event on its pod.
emitEvents: false
# The API and the dashboard write Allot's own kinds, for callers whom Kubernetes would let.
writeThrough: false

# The ResourcePolicy of VKE, and the CronHPAs of KCE and Alibaba Cloud. Leave both off where their controllers run.
vendorCrds:
  watch: false
  # Also install their CRDs.
  install: false

# With neither certManager nor existingSecret, a Job makes a certificate for ten years.
tls:
  # More names or addresses for the certificate, such as a load balancer's.
  extraHosts: []
  certManager:
    enabled: false
    # An issuer that fills in ca.crt. Empty: the chart makes a private authority.
    issuerRef: {}
  # A Secret with tls.crt and tls.key for NAME-aggregator.NAMESPACE.svc and NAME-webhook.NAMESPACE.svc. It needs caBundle.
  existingSecret: ""
  # The PEM text of the authority behind existingSecret or issuerRef.
  caBundle: ""

aggregator:
  # With two, one acts and the other stands by. Each keeps the whole history.
  replicas: 1
  # These are the flags of the same names. Empty: the flag's default.
  retention: ""
  maxDisk: 8Gi
  timeZone: ""
  remoteWrite: ""
  storage:
    # false: history goes with the pod.
    persistent: true
    size: 10Gi
    # It must be a local or block volume: SQLite doesn't work over NFS. Empty: the default class.
    className: ""
  serviceType: ClusterIP
  resources:
    requests: {cpu: 100m, memory: 256Mi}
  extraArgs: []
  env: []
  podAnnotations: {}
  priorityClassName: ""
  nodeSelector: {kubernetes.io/os: linux}
  tolerations: []

agent:
  interval: 10s
  # The host's folder for unsent reports and the mark of the last kill. Empty: they go with the pod.
  stateDir: /var/lib/allot/pod
  # Read the kernel's log for OOM kills, with CAP_SYSLOG.
  kernelLog: true
  # The host's journal, such as /var/log/journal, for systemd-oomd's kills.
  journalDir: ""
  # For cgroup v1 under a runtime without recursive read-only mounts, such as containerd 1.x, which would leave the
  # controllers writable: [cpu, cpuacct, cpuset, memory] mounts just those, each read-only.
  cgroupControllers: []
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {memory: 128Mi}
  extraArgs: []
  env: []
  podAnnotations: {}
  priorityClassName: ""
  nodeSelector: {kubernetes.io/os: linux}
  tolerations:
    - operator: Exists

# `allot cleanup`, as a hook after an uninstall.
cleanup:
  enabled: true
  # Also take the extended resources off the nodes, even those that pods request.
  removeExtendedResources: false
