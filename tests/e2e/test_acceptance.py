"""Accepting findings, by annotation and by FindingAcceptance."""
import pytest

from harness.objects import container, deployment, node, pod, save
from harness.programs import allot, run

REQUESTS = {"cpu": "1m", "memory": "1Mi"}


def annotated(made, types, **more):
    made["metadata"]["annotations"] = {"allot.dev/accept": types} | {
        f"allot.dev/accept-{k}": v for k, v in more.items()
    }
    return made


def web():
    return deployment("web", 1, container(requests=REQUESTS))


def namespace():
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "default"}}


def acceptance(**spec):
    head = {"apiVersion": "allot.dev/v1alpha1", "kind": "FindingAcceptance", "metadata": {"name": "a"}}
    return head | {"spec": {"types": ["missing-limits"], **spec}}


@pytest.mark.parametrize(
    "objects, by",
    [
        ([annotated(web(), "drift, missing-limits")], "Deployment/default/web"),
        ([annotated(web(), "missing-limits", until="2999-01-01")], "Deployment/default/web"),
        ([web(), annotated(namespace(), "missing-limits")], "Namespace/default"),
        ([web(), acceptance(selector={"matchLabels": {"app": "web"}})], "FindingAcceptance/a"),
        ([web(), acceptance(selector={"matchLabels": {"app": "db"}})], None),
        ([web(), acceptance(namespaceSelector={"matchLabels": {"team": "a"}})], None),
        ([annotated(web(), "missing-limits", until="2020-01-01T00:00:00Z")], None),
        ([annotated(web(), "missing-requests")], None),
    ],
)
def test_an_accepted_finding_leaves_the_list_and_fail_on(tmp_path, objects, by):
    file = save(tmp_path / "a.yaml", *objects)
    done = run("allot", "findings", "-f", file, "--fail-on", "warning")
    assert done.returncode == (0 if by else 1), done.stderr
    assert ("1 finding is accepted" in done.stdout) == bool(by)
    listed = allot("findings", "-f", file, "--state", "accepted")["items"]
    assert [each["accepted"]["by"] for each in listed] == ([by] if by else [])


def test_a_node_accepts_its_own_findings(tmp_path):
    large = pod("p", container(requests=REQUESTS, limits={"cpu": "9", "memory": "1Mi"}), nodeName="n")
    file = save(tmp_path / "a.yaml", annotated(node("n"), "cpu-overcommit", reason="batch"), large)
    (listed,) = allot("findings", "-f", file, "--state", "accepted")["items"]
    assert (listed["type"], listed["accepted"]) == (
        "cpu-overcommit",
        {"by": "Node/n", "reason": "batch", "until": None},
    )


@pytest.mark.parametrize(
    "objects, words",
    [
        ([annotated(web(), "mising-limits")], "did you mean missing-limits"),
        ([annotated(web(), "missing-limits", until="next week")], "must be a date"),
        ([web(), acceptance(selector={"app": "db"})], "selector"),
    ],
)
def test_a_mistake_is_reported_and_accepts_nothing(tmp_path, objects, words):
    done = run("allot", "findings", "-f", save(tmp_path / "a.yaml", *objects))
    assert words in " ".join((done.stdout + done.stderr).split())
    assert "accepted:" not in done.stdout and (done.returncode == 2 or "  missing-limits  " in done.stdout)


def test_the_table_folds_findings_of_one_type(tmp_path):
    file = save(tmp_path / "a.yaml", *(deployment(f"w{i}", 1, container(requests=REQUESTS)) for i in range(17)))
    folded = run("allot", "findings", "-f", file).stdout
    assert folded.count("Deployment/") == 2 and "And 15 more: --type missing-limits" in folded
    assert run("allot", "findings", "-f", file, "--type", "missing-limits").stdout.count("Deployment/") == 17
