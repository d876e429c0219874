"""Realistic CronJobs, and nodes that come and go. allot-churn, in tests/churn, records them on a simulated clock.

That program fills in each placeholder, such as @POD_UID@, with a new value for each run.
"""
import copy
import json
import subprocess

from harness.history import DAY
from harness.programs import BIN, MI
from harness.realistic import make_node, make_template, owned_by, pod_from, stored

NAMESPACE = "batch"
JOB_LABELS = {
    "batch.kubernetes.io/controller-uid": "@OWNER_UID@",
    "batch.kubernetes.io/job-name": "{job}",
    "controller-uid": "@OWNER_UID@",
    "job-name": "{job}",
}
# A CronJob keeps its last three Jobs.
STARTS, ENDS, DELETED = 2, 58, 240


def step(after, item, deleted=False):
    return {"after": after, "object": item, "deleted": deleted}


def with_status(item, status):
    return {**item, "status": status}


def being_deleted(item):
    return {**item, "metadata": {**item["metadata"], "deletionTimestamp": "@DELETED@"}}


def pod_status(running, phase, since, state_of):
    """The status of the `running` pod at another time. `state_of` gives each container's state from its ID."""
    status = copy.deepcopy(running["status"]) | {"phase": phase, "startTime": "@CREATED@"}
    ready = "running" in state_of("")
    for condition in status["conditions"]:
        condition["lastTransitionTime"] = "@CREATED@"
        if "Ready" in condition["type"]:
            condition |= {"status": str(ready), "lastTransitionTime": since}
            if not ready:
                condition["reason"] = "ContainersNotReady" if phase == "Pending" else "PodCompleted"
    for container in status["containerStatuses"]:
        container["containerID"] = f"containerd://@ID_{container['name']}@"
        container["state"] = state_of(container["containerID"])
        if phase == "Pending":
            del container["containerID"]
    return status


def steps_of_pod(template, name, owner, ends, deleted, reason="Completed"):
    """Each state that a watch shows of a pod, from its creation to its deletion."""
    owners = [{**owner, "uid": "@OWNER_UID@"}]
    metadata = {"name": name, "namespace": NAMESPACE, "uid": "@POD_UID@", "creationTimestamp": "@CREATED@"}
    pod = pod_from(template, metadata | {"ownerReferences": owners}, "@NODE@")
    unbound = {**pod, "spec": {key: value for key, value in pod["spec"].items() if key != "nodeName"}}
    scheduled = {"type": "PodScheduled", "status": "True", "lastTransitionTime": "@CREATED@"}
    end = {"reason": reason, "exitCode": 0 if reason == "Completed" else 137, "finishedAt": "@FINISHED@"}

    def terminated(container):
        return {"terminated": {"containerID": container, "startedAt": "@STARTED@", **end}}

    creating = pod_status(pod, "Pending", "@CREATED@", lambda _: {"waiting": {"reason": "ContainerCreating"}})
    running = pod_status(pod, "Running", "@STARTED@", lambda _: {"running": {"startedAt": "@STARTED@"}})
    finished = with_status(pod, pod_status(pod, "Failed" if end["exitCode"] else "Succeeded", "@FINISHED@", terminated))
    return [
        step(0, with_status(unbound, {"phase": "Pending"})),
        step(0, with_status(pod, {"phase": "Pending", "conditions": [scheduled]})),
        step(0, with_status(pod, creating)),
        step(STARTS, with_status(pod, running)),
        step(ends, with_status(pod, pod_status(pod, "Running", "@FINISHED@", terminated))),
        step(ends + 1, finished),
        step(deleted, being_deleted(finished)),
        step(deleted, being_deleted(finished), deleted=True),
    ]


def cgroup_for(containers):
    """The settings that the kubelet gives to the cgroup which holds these containers."""

    def total(side, resource):
        return sum(int(each["resources"][side][resource].rstrip("mMi")) for each in containers)

    shares = total("requests", "cpu") * 1024 // 1000
    settings = {"cpuWeight": 1 + (shares - 2) * 9999 // 262142}
    if "limits" in containers[0]["resources"]:
        settings |= {"cpuLimit": total("limits", "cpu"), "memoryLimit": total("limits", "memory") * MI}
    return settings


def life(template, steps, ends):
    containers = template["spec"]["containers"]
    return {
        "steps": sorted(steps, key=lambda it: it["after"]),
        "pod": cgroup_for(containers),
        "containers": {each["name"]: cgroup_for([each]) for each in containers},
        "starts": STARTS,
        "ends": ends,
    }


def cron_job(number, limits=True, reason="Completed"):
    """The CronJob, and the life of each of its runs."""
    name, template = f"task-{number}", make_template(number, f"task-{number}")
    if not limits:
        for container in template["spec"]["containers"]:
            del container["resources"]["limits"]
    metadata = {"name": name, "namespace": NAMESPACE}
    spec = {"schedule": "* * * * *", "suspend": False, "jobTemplate": {"spec": {"template": template}}}
    lasting = stored("batch/v1", "CronJob", metadata, "helm", spec, {})

    run = f"{name}-@RUN@"
    labels = template["metadata"]["labels"] | {key: value.format(job=run) for key, value in JOB_LABELS.items()}
    template = {**template, "metadata": {**template["metadata"], "labels": labels}}
    metadata |= {"name": run, "uid": "@OWNER_UID@", "creationTimestamp": "@CREATED@", "labels": labels}
    metadata["ownerReferences"] = owned_by("batch/v1", "CronJob", name)
    selector = {"matchLabels": {"batch.kubernetes.io/controller-uid": "@OWNER_UID@"}}
    spec = {"parallelism": 1, "completions": 1, "backoffLimit": 6, "selector": selector, "template": template}
    job = stored("batch/v1", "Job", metadata, "kube-controller-manager", spec, {})
    met, complete = ({"type": kind, "status": "True"} for kind in ("SuccessCriteriaMet", "Complete"))
    finished = with_status(job, {"succeeded": 1, "conditions": [met, complete]})
    steps = [
        step(0, job),
        step(ENDS + 2, with_status(job, {"succeeded": 1, "conditions": [met]})),
        step(ENDS + 2, finished),
        step(DELETED, finished, deleted=True),
        *steps_of_pod(template, f"{run}-@SUFFIX@", owned_by("batch/v1", "Job", run)[0], ENDS, DELETED, reason),
    ]
    return step(0, lasting), life(template, steps, ENDS)


def life_of_node(seconds, with_daemon):
    node = json.loads(json.dumps(make_node(0)).replace("node-0", "@NODE@"))
    steps = [step(0, node), step(seconds + 5, node, deleted=True)]
    if not with_daemon:
        return {"steps": steps, "starts": seconds, "ends": seconds}
    template, owner = make_template(1, "logs"), owned_by("apps/v1", "DaemonSet", "logs")[0]
    return life(template, steps + steps_of_pod(template, "logs-@SUFFIX@", owner, seconds, seconds + 2), seconds)


def record_churn(path, first, end, cron_jobs, node_lasts=None, **settings):
    """Writes the history file `path`. Returns what allot-churn says after each day."""
    scenario = {"from": first, "until": end, "runEvery": 60, "reportEvery": 10, "retention": 30 * DAY, "nodes": 5}
    scenario |= {"clockSkew": 0, **settings}
    scenario["lasting"], scenario["runsOfJobs"] = zip(*cron_jobs)
    scenario["node"] = life_of_node(node_lasts or end - first + DAY, with_daemon=node_lasts is not None)
    given = path.with_suffix(".json")
    given.write_text(json.dumps(scenario))
    done = subprocess.run([BIN / "allot-churn", given, path], stdout=subprocess.PIPE, text=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]
