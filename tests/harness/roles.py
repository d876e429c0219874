"""Every route against every role. Both ways of telling callers apart are held to this one table."""
import re
import time
from collections import namedtuple

from harness.objects import deployment, domain, job, policy, report, schedule, subset

# anybody has no token. A tenant may read the namespace shop, and an editor also writes there; these two and the
# stranger, who has no rights at all, exist only in Kubernetes.
READERS = "reader administrator"
TENANTS = f"tenant editor {READERS}"
EDITORS = "editor administrator"
KNOWN = f"stranger node {TENANTS}"
ANYBODY = f"anybody {KNOWN}"

Row = namedtuple("Row", "roles query body", defaults=("", None))
RESOURCE = {"resource": "example.com/web", "quantity": 1}
SHOP = "namespace=shop"

TABLE = {
    "GET /api/v1/nodes": Row(READERS, SHOP),
    "GET /api/v1/cluster": Row(READERS, SHOP),
    "GET /api/v1/cgroups": Row(READERS),
    "GET /api/v1/diff": Row(READERS, f"{SHOP}&since=1s"),
    "GET /api/v1/storage": Row(READERS),
    "GET /metrics": Row(READERS, SHOP),
    "GET /api/v1/pods": Row(TENANTS, SHOP),
    "GET /api/v1/namespaces": Row(TENANTS, SHOP),
    "GET /api/v1/workloads": Row(TENANTS, SHOP),
    "GET /api/v1/history": Row(TENANTS, SHOP),
    "GET /api/v1/slow": Row(TENANTS, f"{SHOP}&pod=web"),
    "GET /api/v1/unused": Row(READERS),
    "POST /api/v1/notifications/test": Row("administrator"),
    "GET /api/v1/recommendations": Row(TENANTS, SHOP),
    "GET /api/v1/resizes": Row(TENANTS, SHOP),
    "GET /api/v1/usage": Row(TENANTS, SHOP),
    "GET /api/v1/cost": Row(TENANTS, SHOP),
    "POST /api/v1/cost": Row(READERS, SHOP),
    "POST /api/v1/plans": Row(READERS, "kind=consolidate"),
    "GET /api/v1/ooms": Row(TENANTS, SHOP),
    "GET /api/v1/ooms/stream": Row(TENANTS, SHOP),
    "GET /api/v1/findings": Row(TENANTS, SHOP),
    "GET /api/v1/decisions": Row(TENANTS, SHOP),
    "GET /api/v1/schedule": Row(TENANTS, SHOP),
    "GET /api/v1/firings": Row(TENANTS, SHOP),
    "GET /api/v1/cronhpas": Row(TENANTS, SHOP),
    "GET /api/v1/forecast": Row(READERS, SHOP),
    "GET /api/v1/namespaces/{namespace}/pods/{name}/why": Row(TENANTS),
    "GET /api/v1/why": Row(TENANTS, SHOP),
    "POST /api/v1/placements": Row(TENANTS, SHOP, deployment("web", 1)),
    "GET /api/v1/extendedresources": Row(READERS),
    "GET /api/v1/resourcepolicies": Row(READERS, SHOP),
    "GET /api/v1/domains": Row(READERS),
    "GET /api/v1/schedulerdomains": Row(READERS),
    "POST /api/v1/extendedresources": Row("administrator", "dryRun", RESOURCE),
    "PUT /api/v1/extendedresources/{name}": Row("administrator", "", RESOURCE),
    "DELETE /api/v1/extendedresources/{name}": Row("administrator"),
    "PUT /api/v1/schedulerdomains/{name}": Row("administrator", "", domain("web", "zone:west")),
    "DELETE /api/v1/schedulerdomains/{name}": Row("administrator"),
    "PUT /api/v1/namespaces/{namespace}/resourcepolicies/{name}": Row(EDITORS, "", policy("web", subset("a"))),
    "DELETE /api/v1/namespaces/{namespace}/resourcepolicies/{name}": Row(EDITORS),
    "PUT /api/v1/namespaces/{namespace}/cronhpas/{name}": Row(EDITORS, "", schedule("web", job("j", "0 0 0 * * *", 1))),
    "DELETE /api/v1/namespaces/{namespace}/cronhpas/{name}": Row(EDITORS),
    "POST /api/v1/release": Row(EDITORS, SHOP),
    "GET /api/v1/backup": Row("administrator"),
    # In Kubernetes not even an administrator reports, since that takes a token that is bound to the node.
    "POST /api/v1/reports": Row("node", "", report("node-1", time.time())),
    "GET /api/v1/whoami": Row(KNOWN),
    "POST /api/v1/checks": Row(KNOWN, "", policy("web", subset("a"))),
    "GET /api/v1/openapi.json": Row(KNOWN),
    "GET /api": Row(KNOWN),
    "GET /healthz": Row(ANYBODY),
    "GET /readyz": Row(ANYBODY),
}


def bearer(token):
    return {"authorization": f"Bearer {token}"} if token else {}


def routes_of(aggregator, token):
    """Those that it serves, in the table's order. Fails where one has no row."""
    served = {
        " ".join(each)
        for each in re.findall(
            r"^([A-Z]{3,}) +(/\S*)$", aggregator.request("GET", "/api", None, bearer(token))[1], re.M
        )
    }
    assert served and served <= set(TABLE), f"no row says who may use {served - set(TABLE)}"
    return [route for route in TABLE if route in served]


def status_of(aggregator, route, token, namespace="shop"):
    method, path = route.split()
    row = TABLE[route]
    target = f"{path.format(namespace='shop', name='web')}?{row.query}".replace("shop", namespace)
    with aggregator.open(method, target, row.body, bearer(token)) as response:
        return response.status


def departures(aggregator, tokens, also=()):
    """The cells in which the server differs from the table. `also` has more cells, (route, role), that are allowed."""
    found = []
    for route in routes_of(aggregator, tokens["administrator"]):
        for role, token in tokens.items():
            status = status_of(aggregator, route, token)
            if role in TABLE[route].roles.split() or (route, role) in also:
                # Past the gate, an object may have been deleted just before, or there is no cluster or receiver.
                right = (
                    status == 200
                    or (status, route[:6]) == (404, "DELETE")
                    or (status, route) == (400, "POST /api/v1/release")
                    or (status, route) == (409, "POST /api/v1/notifications/test")
                )
            else:
                right = status == (403 if token else 401)
            if not right:
                found.append((route, role, status))
    return found
