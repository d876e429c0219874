// The parts of docs/openapi.yaml that the dashboard reads.

type Amount = number | null;
type Counts = Record<string, number>;
type Labels = Record<string, string>;

interface Figures {
  capacity?: Amount;
  allocatable?: Amount;
  free?: Amount;
  requested: Amount;
  limits: Amount;
  unbounded: number;
  used: Amount;
  peak: Amount;
}
type Resources = Record<string, Figures>;

interface ClusterNode {
  name: string;
  kind: 'node' | 'host';
  labels: Labels;
  ready: boolean | null;
  unschedulable: boolean;
  pods: number;
  stale: boolean;
  usedSource: string | null;
  agent: { lastReport: string; notices: string[] } | null;
  resources: Resources;
}

interface Total {
  nodes: number;
  pods: number;
  pending: number;
  unmeasured: number;
  resources: Resources;
}

interface Container {
  name: string;
  type: string;
  restarts: Amount;
  cpuThrottled: number | null;
  resources: Resources;
}

interface Pod {
  namespace: string;
  name: string;
  node: string | null;
  phase: string | null;
  qos: string;
  workload: string;
  labels: Labels;
  planned: boolean;
  terminating: boolean;
  stale: boolean;
  containers: Container[];
  resources: Resources;
}

interface PodGroup {
  namespace: string;
  kind?: string;
  name: string;
  pods: number;
  pending: number;
  unmeasured: number;
  resources: Resources;
}

interface Cgroup {
  path: string;
  kind: string;
  resources: Resources;
}

interface Point {
  time: string;
  resources: Resources;
}

interface Place {
  cgroup: string | null;
  namespace: string | null;
  pod: string | null;
  container: string | null;
}

interface Kill extends Place {
  id: string;
  kind: 'oom-kill' | 'eviction' | 'systemd-oomd';
  time: string;
  node: string | null;
  process: string | null;
  pid: Amount;
  processMemory: Amount;
  scope: 'own' | 'parent' | 'node';
  limit: Amount;
  inferred: boolean;
  sources: string[];
  message: string | null;
  memory: { time: string; used: number }[];
  largest: (Place & { used: number })[];
}

type Severity = 'critical' | 'warning' | 'info';

interface Finding {
  type: string;
  severity: Severity;
  object: string;
  node: string | null;
  namespace: string | null;
  message: string;
  advice: string;
  opened: string;
}

interface Advice {
  request: Amount;
  limit: Amount;
  recommendedRequest: Amount;
  recommendedLimit: Amount;
  p95: Amount;
  peak: Amount;
  lowerBound: boolean;
  freed: Amount;
}

interface Recommendation {
  namespace: string;
  kind: string;
  workload: string;
  container: string;
  pods: number;
  state: 'ready' | 'too-little-data';
  observedSeconds: number;
  resources: Record<string, Advice>;
  notes: string[];
  patch: object | null;
}

interface Spot {
  pod?: string;
  node?: string | null;
  subset: string | null;
  reasons?: Counts;
}

interface Placement {
  namespace: string;
  kind: string;
  name: string;
  policy: string | null;
  existing: number;
  add: Spot[];
  remove: Spot[];
  pending: Spot[];
}

interface Obstacles {
  node: string;
  fits: boolean;
  obstacles: string[];
  missing: Counts;
}

interface Subset {
  name: string;
  maxReplicas: Amount;
  pods: number;
  waiting: number;
  nodes: number;
  resources: Resources;
}

interface Policy {
  namespace: string;
  name: string;
  outside: number;
  subsets: Subset[];
}

interface Domain {
  name: string;
  schedulerNames: string[];
  exclusive: boolean;
  nodes: string[];
  pods: number;
  resources: Resources;
}

interface Firing {
  time: string;
  namespace: string;
  name: string;
  job: string;
  target: string;
  targetSize: number;
  skipped: boolean;
  reason: string | null;
  replicasBefore: Amount;
  replicas: Amount;
  result?: 'Succeed' | 'Failed' | 'Skipped' | 'DryRun';
  message?: string;
  verdict?: 'fits' | 'needs-nodes' | 'cant-fit' | 'unknown';
  pending?: Amount;
  reasons?: Counts;
  nodesNeeded?: Amount;
  like?: string | null;
}

interface ResourceOnNode {
  node: string;
  state: 'ready' | 'pending' | 'removing' | 'failed';
  wanted: Amount;
  allocatable: Amount;
  requested: number;
  error: string | null;
}

interface ExtendedResource {
  resource: string;
  name: string | null;
  quantity: Amount;
  nodeSelector: Labels | null;
  storedIn: 'cluster' | 'database' | 'file' | null;
  nodes: ResourceOnNode[];
}

interface Caller {
  name: string;
  role: string;
  mayRegisterResources: boolean;
}

interface List<Item> {
  items: Item[];
  warnings: string[];
  continue?: string;
}

/** What each route under /api/v1 answers. */
interface Routes {
  nodes: List<ClusterNode>;
  cluster: List<Total>;
  pods: List<Pod>;
  namespaces: List<PodGroup>;
  workloads: List<PodGroup>;
  cgroups: List<Cgroup>;
  history: List<Point> & { stepSeconds: number };
  ooms: List<Kill> & { cursor: number };
  findings: List<Finding>;
  recommendations: List<Recommendation>;
  placements: List<Placement> & { fits: boolean };
  resourcepolicies: List<Policy>;
  domains: List<Domain>;
  forecast: List<Firing>;
  firings: List<Firing>;
  extendedresources: List<ExtendedResource>;
  whoami: List<Caller>;
  [why: `namespaces/${string}/pods/${string}/why`]: List<Obstacles> & { summary: string; change: string | null };
}

/** Parameters. One that is absent or empty is not sent. */
type Query = Record<string, string | number | boolean | null | undefined>;
