// Short names for the types that `scripts/web types` generates from docs/openapi.yaml.

type Paths = import('../generated/openapi.js').paths;
type Schemas = import('../generated/openapi.js').components['schemas'];

type ResponseOf<Operation> = Operation extends { responses: { 200: { content: { 'application/json': infer Body } } } }
  ? Body
  : never;
type Get<Route extends string> = ResponseOf<Paths[`/api/v1/${Route}` & keyof Paths]['get']>;

/** What each route under /api/v1 answers to the requests that the dashboard makes. */
type Routes = {
  [Route in 'cluster' | 'pods' | 'namespaces' | 'workloads' | 'cgroups' | 'history' | 'ooms' | 'findings'
  | 'recommendations' | 'resourcepolicies' | 'domains' | 'forecast' | 'firings' | 'extendedresources' | 'whoami'
  | 'why' | 'cost' | 'decisions' | 'diff' | 'resizes' | 'slow' | 'unused' | 'usage'
  ]: Get<Route>;
} & {
  // The items are groups only with `groupBy`, which the dashboard never sends.
  nodes: Omit<Get<'nodes'>, 'items'> & { items: ClusterNode[] };
  placements: ResponseOf<Paths['/api/v1/placements']['post']>;
  plans: ResponseOf<Paths['/api/v1/plans']['post']>;
  // Only `allot dashboard` serves this.
  contexts: List<{ name: string, current: boolean }>;
  [why: `namespaces/${string}/pods/${string}/why`]: Get<'namespaces/{namespace}/pods/{name}/why'>;
};
type List<Item> = Omit<Get<'pods'>, 'items'> & { items: Item[] };

type Blocker = Schemas['Blocker'];
type Cause = Schemas['Cause'];
type Cgroup = Schemas['Cgroup'];
type ClusterNode = Schemas['Node'];
type Container = Schemas['Container'];
type CostChange = Schemas['CostChange'];
type CostItem = Schemas['CostItem'];
type Domain = Schemas['Domain'];
type ExtendedResource = Schemas['ExtendedResource'];
type Figures = Schemas['Figures'];
type Finding = Schemas['Finding'];
type Firing = Schemas['Firing'];
type ForecastFiring = Schemas['ForecastFiring'];
type Kill = Schemas['Kill'];
type Labels = Schemas['Labels'];
type NodeFit = Schemas['NodeFit'];
type Notice = Schemas['Notice'];
type Outage = Schemas['Outage'];
type PastFiring = Schemas['PastFiring'];
type Placement = Schemas['Placement'];
type PlanStep = Schemas['PlanStep'];
type Pod = Schemas['Pod'];
type PodGroup = Schemas['PodGroup'];
type Point = Schemas['Point'];
type Policy = Schemas['Policy'];
type Recommendation = Schemas['Recommendation'];
type ResourceOnNode = Schemas['ResourceOnNode'];
type Resources = Schemas['Resources'];
type Slowdown = Schemas['Slowdown'];
type Spot = Schemas['Spot'];
type StuckPods = Schemas['StuckPods'];
type Subset = Schemas['Subset'];
type Total = Schemas['ClusterTotal'];
type Verdict = Schemas['Verdict'];
type Victim = Schemas['Victim'];

type Advice = Recommendation['resources'][string];
type Amount = Figures['used'];
type Caller = Get<'whoami'>['items'][number];
type Place = Pick<Kill, 'cgroup' | 'namespace' | 'pod' | 'container'>;
type Severity = Finding['severity'];

/** A request's parameters. One that is absent or empty is not sent, and a list is sent once for each value. */
type Query = Record<string, string | string[] | number | boolean | null | undefined>;
