image:
  # What goes before /allot-agent and /allot-aggregator: the place that you pushed them to.
  # A chart that scripts/release has pushed names it already.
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
  # Resize pods by their SizingPolicy. It needs Kubernetes 1.33.
  sizing: false
# Agents put ExtendedResources on their own Nodes.
extendedResources: false
# Each OOM kill leaves an Event on its pod.
emitEvents: false
notifications:
  # The URL of each Alertmanager, such as [http://alertmanager-operated.monitoring:9093].
  alertmanagers: []
  # A key of a Secret in the release's namespace, such as {name: slack, key: url}. Each holds one URL.
  alertmanagerSecret: {}
  webhookSecret: {}
  # json or slack.
  format: json
  # On each alert and message, such as {cluster: prod}.
  labels: {}
  # Where people reach the dashboard, for the links.
  externalUrl: ""
# The API and the dashboard write Allot's own kinds, for callers whom Kubernetes would let.
writeThrough: false

# The admission webhook, which enforce.placement, enforce.domains and enforce.sizing need.
webhook:
  # A private GKE cluster reaches pods only on 443 and 10250. On Fargate the kubelet has this port, so choose another.
  port: 10250

# On OpenShift the chart sets no fsGroup, and lets the agent use the `privileged` constraint. auto: ask the cluster.
openShift: auto

# The ResourcePolicy of VKE, and the CronHPAs of KCE and Alibaba Cloud. Leave both off where their controllers run.
vendorCrds:
  watch: false
  # Also install their CRDs.
  install: false

# Lets the CLI find the aggregator and reach it through the API server, with nothing but a kubeconfig.
connect:
  enabled: true
  # Who may reach it. Each caller still sees only what their own rights allow.
  groups: ["system:authenticated"]
  # For an API server that can't reach pods on port 7740. It also opens any sidecar's ports to those groups.
  portForward: false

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
  requestTimeout: ""
  remoteWrite: ""
  remoteRead: ""
  remoteUsername: ""
  # For the remote store, such as {cluster: prod} and {X-Scope-OrgID: prod}. They show in the pod's spec.
  remoteLabels: {}
  remoteHeaders: {}
  # Each of these is a key of a Secret in the release's namespace, such as {name: mimir, key: password}.
  remotePasswordSecret: {}
  remoteTokenSecret: {}
  remoteCaSecret: {}
  # The cluster's KubeSchedulerConfiguration, if its scheduler doesn't run the default profile.
  schedulerConfig: {}
  storage:
    # false: history goes with the pod.
    persistent: true
    size: 10Gi
    # It must be a local or block volume: SQLite doesn't work over NFS. Empty: the default class.
    className: ""
  serviceType: ClusterIP
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    # Enough for 5,000 nodes and 150,000 pods. If you request more than this, there is no limit until you set one.
    limits: {memory: 3Gi}
  extraArgs: []
  env: []
  podAnnotations: {}
  priorityClassName: ""
  nodeSelector: {kubernetes.io/os: linux}
  tolerations: []

agent:
  # false: use comes from metrics.k8s.io, and kills from pods' status. GKE Autopilot needs that.
  enabled: true
  interval: 10s
  # The host's folder for unsent reports and the mark of the last kill. Empty: they go with the pod.
  stateDir: /var/lib/allot/pod
  # Read the kernel's log for OOM kills, with CAP_SYSLOG.
  kernelLog: true
  # The host's journal, such as /var/log/journal. It adds the reasons to systemd-oomd's kills, and those kills that
  # happen while the agent is down. The agent can then read all of the host's logs.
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
  # Virtual nodes have no host to measure: Fargate's, those of Virtual Kubelet (AKS, Alibaba Cloud), KWOK's and Liqo's.
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - {key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate]}
              - {key: type, operator: NotIn, values: [virtual-kubelet, kwok]}
              - {key: liqo.io/type, operator: NotIn, values: [virtual-node]}
  # SELinux keeps a container of the usual type from the host's folders. Nodes without SELinux ignore this.
  seLinuxOptions: {type: spc_t}

# The dashboard and the API, from outside the cluster.
ingress:
  enabled: false
  host: ""
  className: ""
  annotations: {}
  # A Secret with the host's certificate. Empty: the ingress controller's own.
  tlsSecret: ""
  # Sign-in through oauth2-proxy. The API server must accept this issuer's ID tokens for this client. Without an issuer,
  # the Ingress leads straight to the aggregator, and the dashboard asks for a token.
  oidc:
    issuerUrl: ""
    clientId: ""
    # A Secret with the keys client-secret and cookie-secret. The second holds 32 random characters.
    existingSecret: ""
    # Add `groups` if RBAC names groups, and `offline_access` if your issuer gives no refresh token without it.
    scope: openid email profile
    # A ConfigMap with the key ca.crt, if the issuer has a private certificate authority.
    caConfigMap: ""
    image: quay.io/oauth2-proxy/oauth2-proxy:v7.15.1
    resources:
      requests: {cpu: 10m, memory: 32Mi}
      limits: {memory: 256Mi}
    extraArgs: []

# For the Prometheus Operator: a ServiceMonitor for the aggregator, a PodMonitor for the agents, and an account to scrape with.
serviceMonitor:
  enabled: false
  # Those by which your Prometheus selects monitors, such as {release: kube-prometheus-stack}.
  labels: {}
  # Empty: Prometheus' default.
  interval: ""
# The alerts in files/alerts.yaml.
prometheusRule:
  enabled: false
  labels: {}

# Allows each of Allot's pods the traffic that it needs, and no other. Peers and rules are as in a NetworkPolicy.
networkPolicy:
  enabled: false
  # The peers that the API server's calls come from, such as [{ipBlock: {cidr: 172.16.0.0/28}}]. It calls the webhook,
  # and passes on the CLI's requests. Empty: the aggregator's ports are open to all.
  apiServer: []
  # The ports on which the API server may listen, behind its Service.
  apiServerPorts: [443, 6443, 8443, 16443]
  # The peers that may call Allot directly, such as Prometheus and the ingress controller. Empty: every pod.
  clients: []
  # More rules for every pod, such as one for a proxy.
  extraEgress: []

# `allot cleanup`, as a hook after an uninstall.
cleanup:
  enabled: true
  # Also take the extended resources off the nodes, even those that pods request.
  removeExtendedResources: false
