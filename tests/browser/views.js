/** An address for each view of the example cluster. */
export async function viewsOf(demo) {
  const [pod] = await demo.items('pods', { workload: 'checkout' });
  const [kill] = await demo.items('ooms', { pod: pod.name });
  return ['/', '/nodes/general-1', '/nodes/backup-1', '/namespaces', '/namespaces/shop',
    `/namespaces/shop/workloads/${pod.workload}`, `/namespaces/shop/pods/${pod.name}`, '/findings', '/kills',
    `/kills/${kill.time}/${kill.id}?node=${kill.node}`, '/placement?workload=shop/Deployment/web&replicas=90',
    '/policies', '/schedules', '/resources', '/search?q=g', '/plans', '/plans?kind=outage', '/cost',
    '/plans?kind=drain&drain=general-1', '/sizing?proposal=shop/Deployment/web/web',
    '/nodes/backup-1/cgroups/%2Fsystem.slice%2Fbackup.service', '/namespaces/monitoring/pods/metrics-0'];
}
