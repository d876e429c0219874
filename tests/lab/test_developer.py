"""A developer with Kubernetes' own `view` role in one namespace, beside the real scheduler's Event."""
import json

from harness.lab import KUBECONFIG, LAB, add_nodes, create, get, kubectl
from harness.objects import container, deployment, pod, pool
from harness.programs import eventually, run


def test_a_developer_gets_the_counts_of_the_scheduler_and_no_names(programs):
    for name in "team", "secret-bank":
        kubectl("create", "namespace", name, check=False)
        eventually(lambda: kubectl("get", "serviceaccount", "default", "-n", name))
    kubectl(*"create rolebinding dev -n team --clusterrole view --serviceaccount team:default".split(), check=False)
    taint = {"key": "secret-taint", "effect": "NoSchedule"}
    add_nodes(pool("secret-1", "a"), pool("secret-2", "a", taints=[taint]), pool("secret-3", "secret-pool"))
    large = container(requests={"cpu": "3"})
    create(pod("secret-pod", large, namespace="secret-bank", nodeName="secret-1"))
    create(pod("web", large, namespace="team", nodeSelector={"pool": "a"}))
    tls = ["--tls-cert", LAB / "tls.crt", "--tls-key", LAB / "tls.key"]
    aggregator = programs.aggregator("--kubeconfig", KUBECONFIG, "--kubernetes-auth", *tls)
    token = kubectl("create", "token", "default", "-n", "team").strip()

    def ask(*command, stdin=None):
        flags = ["--server", aggregator.url, "--ca-file", LAB / "tls.crt", "--token", token, "-n", "team"]
        done = run("allot", *command, *flags, "-o", "json", stdin=stdin)
        assert done.returncode == 1 and "secret" not in done.stdout + done.stderr, (done.stdout, done.stderr)
        return json.loads(done.stdout)

    def agrees_with_the_scheduler():
        summary = ask("why", "web")["summary"]
        said = get("pod", "web", "-n", "team")["status"]["conditions"][0]["message"]
        assert "1 Insufficient cpu" in summary and said.startswith(summary), (summary, said)
        return summary

    summary = eventually(agrees_with_the_scheduler, 90, 0.5)
    assert ask("why")["items"][0]["workloads"][0]["summary"] == summary
    manifest = json.dumps(deployment("new", 1, large, nodeSelector={"pool": "a"}))
    reasons = ask("place", "-", stdin=manifest)["items"][0]["pending"][0]["reasons"]
    assert len(reasons) == 3 and all(f"{count} {text}" in summary for text, count in reasons.items())
