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
  ]: Get<Route>;
} & {
  // The items are groups only with `groupBy`, which the dashboard never sends.
  nodes: Omit<Get<'nodes'>, 'items'> & { items: ClusterNode[] };
  placements: ResponseOf<Paths['/api/v1/placements']['post']>;
  [why: `namespaces/${string}/pods/${string}/why`]: Get<'namespaces/{namespace}/pods/{name}/why'>;
};
type List<Item> = Omit<Get<'pods'>, 'items'> & { items: Item[] };

type Cause = Schemas['Cause'];
type Cgroup = Schemas['Cgroup'];
type ClusterNode = Schemas['Node'];
type Container = Schemas['Container'];
type Domain = Schemas['Domain'];
type ExtendedResource = Schemas['ExtendedResource'];
type Figures = Schemas['Figures'];
type Finding = Schemas['Finding'];
type Firing = Schemas['Firing'];
type ForecastFiring = Schemas['ForecastFiring'];
type Kill = Schemas['Kill'];
type Labels = Schemas['Labels'];
type PastFiring = Schemas['PastFiring'];
type Placement = Schemas['Placement'];
type Pod = Schemas['Pod'];
type PodGroup = Schemas['PodGroup'];
type Point = Schemas['Point'];
type Policy = Schemas['Policy'];
type Recommendation = Schemas['Recommendation'];
type ResourceOnNode = Schemas['ResourceOnNode'];
type Resources = Schemas['Resources'];
type Spot = Schemas['Spot'];
type Subset = Schemas['Subset'];
type Total = Schemas['ClusterTotal'];

type Advice = Recommendation['resources'][string];
type Amount = Figures['used'];
type Caller = Get<'whoami'>['items'][number];
type Place = Pick<Kill, 'cgroup' | 'namespace' | 'pod' | 'container'>;
type Severity = Finding['severity'];

/** A request's parameters. One that is absent or empty is not sent. */
type Query = Record<string, string | number | boolean | null | undefined>;
