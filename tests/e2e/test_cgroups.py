import time

import pytest

from harness.history import send
from harness.objects import report
from harness.programs import allot, run

UID = "11111111-2222-3333-4444-555555555555"
BURSTABLE = "/kubepods.slice/kubepods-burstable.slice"
POD = f"{BURSTABLE}/kubepods-burstable-pod{UID.replace('-', '_')}.slice"
NAMES = {"podUid": UID, "namespace": "shop", "pod": "web-0"}


def in_pod(digit, **more):
    return {"path": f"{POD}/cri-containerd-{digit * 64}.scope", "containerId": digit * 64, **NAMES, **more}


@pytest.fixture
def aggregator(programs):
    return programs.aggregator()


def test_the_table_is_a_tree_of_names(aggregator):
    cgroups = [
        {"path": "/kubepods.slice", "kind": "kubepods"},
        {"path": BURSTABLE, "kind": "kubepods"},
        {"path": POD, "kind": "pod", **NAMES},
        in_pod("a", kind="container", container="main"),
        in_pod("b", kind="sandbox"),
        {"path": "/system.slice"},
        {"path": "/system.slice.old"},
        {"path": f"/system.slice/docker-{'c' * 64}.scope", "kind": "container", "containerId": "c" * 64},
    ]
    measured = [each | {"cpuWeight": 1, "memoryUsed": 100 + i} for i, each in enumerate(cgroups)]
    send(aggregator, report("n", time.time(), measured, intervalSeconds=600))

    def names(*flags):
        header, *rows = run("allot", "cgroups", "--server", aggregator.url, *flags).stdout.splitlines()
        assert len(header) <= 100
        return [row[:header.index("WEIGHT")].rstrip() for row in rows]

    assert names() == [
        "n",
        "├ /kubepods.slice",
        "│ └ kubepods-burstable.slice",
        "│   └ shop/web-0",
        "│     ├ (sandbox)",
        "│     └ main",
        "├ /system.slice",
        "│ └ docker-cccccccccccc.scope",
        "└ /system.slice.old",
    ]
    assert names("--kind", "container") == ["n", "├ /system.slice/docker-cccccccccccc.scope", "└ shop/web-0/main"]
    assert [row.split() for row in names("--sort=memory.used", "--path", POD)] == [
        ["n", "shop/web-0"],
        ["n", "shop/web-0/main"],
        ["n", "shop/web-0/(sandbox)"],
    ]
    paths = {each["path"] for each in allot("cgroups", "--server", aggregator.url)["items"]}
    assert paths == {each["path"] for each in cgroups}


@pytest.mark.parametrize("rival, believed", [({"cpuUsed": 0}, False), ({"cpuUsed": 5}, True)])
def test_an_old_agents_contention_is_unknown_where_a_rival_may_be_empty(aggregator, rival, believed):
    db = {"path": "/db.service", "kind": "service", "cpuUsed": 0, "cpuUnderContention": 2000}
    user = {"path": "/user.slice", "cpuUnderContention": 2000, **rival}
    send(aggregator, report("n", time.time(), [db, user], intervalSeconds=600))
    assert aggregator.items("cgroups", kind="service")[0]["cpuUnderContention"] == (2000 if believed else None)
