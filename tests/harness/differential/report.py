"""Which rules decided a case, and the files that repeat it."""
import json

from harness.differential.mirror import name_of
from harness.differential.outcome import displaced_pods

# Every pod is kept off the other pools' nodes for these reasons.
BETWEEN_POOLS = {"node-affinity", "untolerated-taint", "node-unschedulable"}


def reason_codes(case):
    codes = {blocker["code"] for blocker in case.answer.get("blockers", [])}
    for item in case.answer["items"]:
        for pending in item["pending"]:
            causes = {cause["code"] for cause in pending["causes"]}
            codes |= causes - BETWEEN_POOLS or causes & reasons_within_pool(case, item["name"])
    return codes


def reasons_within_pool(case, app):
    """Those of BETWEEN_POOLS that can hold for a workload on the pool's own nodes."""
    taints = [taint for node in case.before.all("Node") for taint in node["spec"].get("taints", [])]
    holds = {
        "node-affinity": any("nodeAffinity" in pod["spec"].get("affinity", {}) for pod in case.after.pods_of(app)),
        "untolerated-taint": any(taint["effect"] == "NoSchedule" for taint in taints),
        "node-unschedulable": case.change.drain,
    }
    return {code for code in holds if holds[code]}


def rules_of(case):
    verdict = case.answer["verdict"]
    rules = {f"{case.change.sort}:{verdict}"} | (reason_codes(case) if verdict == "no" else set())
    for item in case.answer["items"]:
        if item.get("preempt"):
            rules.add(f"preemption:{verdict}")
        if item.get("rollout"):
            rules.add(f"{item['kind']}-{item['rollout']['strategy']}:{verdict}")
    if case.change.drain and verdict == "yes":
        budgets = case.before.all("PodDisruptionBudget")
        covered = {app for each in budgets for app in each["spec"]["selector"]["matchExpressions"][0]["values"]}
        for pod in displaced_pods(case.before, case.after):
            if pod["metadata"]["labels"]["app"] in covered:
                is_unready = any(each["status"] == "False" for each in pod["status"]["conditions"])
                rules.add("budget-allows-unready" if is_unready else "budget-allows")
    return rules


def starting_point(case):
    """Equal for two runs of a seed in which the change met the same pods on the same nodes."""
    pods = [(pod["metadata"]["labels"]["app"], pod["spec"].get("nodeName", "")[-2:]) for pod in case.before.all("Pod")]
    return sorted(pods), [name_of(each) for each in case.change.manifests], [name[-2:] for name in case.change.drain]


def describe(case):
    what = " ".join([f"{each['kind']}/{name_of(each)}" for each in case.change.manifests] + case.change.drain)
    ours = ", ".join(sorted(reason_codes(case)) + [each["text"] for each in case.answer.get("unknown", [])])
    return (
        f"{case.name} {case.change.sort} {what}: Allot says {case.answer['verdict']} ({ours}), "
        f"the cluster {case.real_verdict} ({'; '.join(case.failures)})"
    )


def save(case, folder):
    def write_list(name, items):
        (folder / name).write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": list(items)}, indent=1))

    folder.mkdir(parents=True, exist_ok=True)
    write_list("before.json", [*case.shared.objects.values(), *case.before.objects.values()])
    write_list("change.json", case.change.manifests)
    write_list("after.json", case.after.objects.values())
    (folder / "answer.json").write_text(json.dumps(case.answer, indent=1))
    question = " ".join(f"--drain {name}" for name in case.change.drain) or "change.json"
    lines = [describe(case), f"allot place {question} -f before.json", f"DIFFERENTIAL_SEEDS={case.seed}"]
    (folder / "README").write_text("\n".join(lines) + "\n")
