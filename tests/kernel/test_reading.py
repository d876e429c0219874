import pytest

from harness.programs import MI, by, eventually

BUSY = "while :; do :; done"


def once(host):
    return host.json("allot-agent --once")


def wait_until_running(host, path):
    eventually(lambda: host.sh(f"cat {host.folders[-1]}{path}/cgroup.procs"))


def test_settings_and_use_equal_the_kernels(host):
    uid, container = "11111111-2222-3333-4444-555555555555", "ab" * 32
    pod = f"/kubepods.slice/kubepods-pod{uid.replace('-', '_')}.slice"
    path = f"{pod}/cri-containerd-{container}.scope"
    host.make("/kubepods.slice")
    host.make(pod, memory=64 * MI)
    host.make(path, memory=64 * MI, quota=200, shares=204)
    host.sh(host.inside(path, f"head -c {20 * MI} /dev/zero >/tmp/held"))
    host.sh(host.inside(path, BUSY) + " & busy=$!")
    wait_until_running(host, path)
    report = once(host)
    host.sh("kill $busy; rm /tmp/held")

    cgroup = by("path", report["cgroups"])[path]
    assert report["hierarchy"] == ("v2" if host.v2 else "v1")
    assert (cgroup["kind"], cgroup["podUid"], cgroup["containerId"]) == ("container", uid, container)
    assert (cgroup["cpuLimit"], cgroup["memoryLimit"], cgroup["oomKills"]) == (200, 64 * MI, 0)
    assert (cgroup["cpuShares"], cgroup["cpuWeight"]) == ((None, 8) if host.v2 else (204, None))
    assert cgroup["cpuUsed"] == pytest.approx(200, abs=40)
    assert cgroup["cpuThrottled"] > 0.7
    assert cgroup["memoryUsed"] == pytest.approx(20 * MI, abs=2 * MI)
    assert cgroup["pressure"]["cpu"] > 0.5 if host.v2 else cgroup["pressure"]["cpu"] is None
    assert by("path", report["cgroups"])["/kubepods.slice"]["memoryLimit"] is None

    memory = int(host.sh("awk '/MemTotal/ {print $2}' /proc/meminfo")) * 1024
    assert report["capacity"] == {"cpu": 2000, "memory": memory}
    assert 20 * MI < report["memoryUsed"] < memory
    host.sh("; ".join(host.removing(each) for each in (path, pod, "/kubepods.slice")))
    assert report["limits"]["memory"] - once(host)["limits"]["memory"] == 64 * MI


def test_contention_is_as_predicted(host, figure):
    host.make("/core", cores="1", shares=200000)
    host.make("/core/a", shares=204)
    host.make("/core/b", shares=409)
    host.sh(f"{host.inside('/core/a', BUSY)} & a=$!; {host.inside('/core/b', BUSY)} & b=$!")
    wait_until_running(host, "/core/a")
    wait_until_running(host, "/core/b")
    reports = [by("path", once(host)["cgroups"]) for _ in range(3)]
    host.sh("kill $a $b")
    for path, share in (("/core/a", 333), ("/core/b", 667)):
        predicted, used = reports[0][path]["cpuUnderContention"], sorted(r[path]["cpuUsed"] for r in reports)[1]
        figure(f"{path} predicted {predicted}m, measured {used}m")
        assert predicted == pytest.approx(share, abs=2)
        assert used == pytest.approx(predicted, rel=0.1)


def test_only_cgroups_with_processes_compete(host):
    paths = ["/rivals", "/rivals/busy", "/rivals/empty", "/rivals/empty/child", "/rivals/deep", "/rivals/deep/child"]
    host.make(paths[0], cores="1", shares=200000)
    for path in paths[1:]:
        host.make(path, shares=1024)

    def shares():
        cgroups = by("path", once(host)["cgroups"])
        return {path: cgroups[path]["cpuUnderContention"] for path in paths[1:] if cgroups[path]["populated"]}

    host.sh(host.inside("/rivals/busy", "exec sleep 9999") + " & a=$!")
    wait_until_running(host, "/rivals/busy")
    assert shares() == {"/rivals/busy": 1000}
    host.sh(host.inside("/rivals/deep/child", "exec sleep 9999") + " & b=$!")
    wait_until_running(host, "/rivals/deep/child")
    assert shares() == {"/rivals/busy": 500, "/rivals/deep": 500, "/rivals/deep/child": 500}
    # An agent in a pod has a PID namespace of its own, where v1 lists no process of the host.
    hidden = by("path", host.json("unshare -p -f allot-agent --once")["cgroups"])
    assert [path for path in paths if not hidden[path]["populated"]] == ["/rivals/empty", "/rivals/empty/child"]
    host.sh("kill $a $b; " + "; ".join(host.removing(path) for path in reversed(paths)))
