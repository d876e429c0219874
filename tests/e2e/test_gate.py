"""`place` and `findings --fail-on` as a gate for pull requests, which no slip may turn green."""
import copy
import csv
import io
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml

from harness.api_server import ApiServer
from harness.objects import container, deployment, hpa, node, pod, save
from harness.programs import ROOT, allot, run

YES, NO, BAD_INPUT, UNKNOWN = 0, 1, 2, 4
ONE_CORE = container(requests={"cpu": "1", "memory": "1Gi"}, limits={"cpu": "1", "memory": "1Gi"})
WEB = deployment("web", 2, ONE_CORE)
WEB_TEXT = yaml.safe_dump(WEB)
TEMPLATE = WEB["spec"]["template"]
KUSTOMIZATION = "resources: [web.yaml]\nreplicas: [{name: web, count: 50}]\n"


def thing(api_version, kind, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "it"}, **fields}


def write(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def running(name, on, cpu="1", **spec):
    made = pod(name, container(requests={"cpu": cpu}), uid=name, nodeName=on, status={"phase": "Running"}, **spec)
    made["metadata"]["ownerReferences"] = [{"kind": "ReplicaSet", "name": name + "-set", "controller": True}]
    return made


@pytest.fixture
def cluster(tmp_path):
    return save(tmp_path / "cluster.yaml", node("a"), node("b"))


@pytest.fixture
def place(cluster, tmp_path):
    def command(*objects, flags=()):
        return run("allot", "place", save(tmp_path / "new.yaml", *objects), "-f", cluster, *flags)

    return command


def assert_unknown(done, words):
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["verdict"], answer["fits"]) == (UNKNOWN, "unknown", False)
    assert words in " ".join(gap["text"] for gap in answer["unknown"])


def test_every_drain_counts(tmp_path):
    cluster = save(tmp_path / "c.yaml", node("a"), node("b"), node("c"), running("p", "a", "3"), running("q", "b", "3"))
    assert run("allot", "place", "--drain", "b", "-f", cluster).returncode == YES
    done = run("allot", "place", "--drain", "a", "--drain", "b", "-f", cluster, "-o", "json")
    assert (done.returncode, json.loads(done.stdout)["drained"]) == (NO, ["a", "b"])
    assert run("allot", "place", "--drain", "typo", "--drain", "b", "-f", cluster).returncode == BAD_INPUT


def test_every_workload_counts(tmp_path):
    cluster = save(tmp_path / "c.yaml", node("a"), WEB, deployment("api", 1, ONE_CORE))
    answer = allot("place", "--workload", "web", "--workload", "api", "-f", cluster)
    assert [item["name"] for item in answer["items"]] == ["web", "api"]


def test_every_type_counts_in_the_cli_and_the_route(programs):
    example = ROOT / "examples/cluster.yaml"
    flags = ["--type", "missing-limits", "--type", "drift"]
    assert run("allot", "findings", "-f", example, *flags, "--fail-on", "info").returncode == NO
    aggregator = programs.aggregator("-f", example)
    status, answer = aggregator.request("GET", "/api/v1/findings?type=missing-limits&type=drift")
    assert (status, {item["type"] for item in answer["items"]}) == (200, {"missing-limits"})
    for query, words in [
        ("type=drift&type=crashloop", 'did you mean "crash-loop"'),
        ("namespace=a&namespace=b", "given twice"),
        ("state=open&state=", "given twice"),
        ("type=drift%00drift", "NUL"),
    ]:
        status, answer = aggregator.request("GET", "/api/v1/findings?" + query)
        assert status == 400 and words in answer["error"]["message"]


def test_where_the_last_value_wins_it_is_said(place):
    done = place(WEB, flags=["--replicas", "99", "--replicas", "1", "--token", "secret", "--token", "other"])
    assert done.returncode == YES and "--replicas is given 2 times" in done.stderr and "secret" not in done.stderr
    assert place(WEB, flags=["--replicas", "1", "--replicas", "1"]).stderr == ""


def test_hpa_max_is_asked_for(place):
    assert place(WEB, hpa("web", 2, 50)).returncode == YES
    assert place(WEB, hpa("web", 2, 50), flags=["--hpa-max"]).returncode == NO


@pytest.mark.parametrize(
    "args, words",
    [
        (["findings", "--type", "crashloop"], 'did you mean "crash-loop"'),
        (["findings", "--type", "throttling"], 'did you mean "cpu-throttling"'),
        (["findings", "--fail-on", "warn"], 'did you mean "warning"'),
        (["findings", "--fail-on", ""], "empty"),
        (["findings", "--fail-on", "info", "--state", "closed"], "open findings"),
        (["findings", "--fail-on", "warning", "--severity", "critical"], "hides"),
        (["findings", "-o", "markdown"], "only place"),
        (["place", "--drain", "a", "--strategy", "most-requestd"], 'did you mean "most-requested"'),
        (["place", "--drain", "", "--drain", "a"], "--drain: the value is empty"),
        (["place", "", "--drain", "a"], "empty"),
        (["place"], "no pod or workload"),
    ],
)
def test_a_slip_in_the_flags_is_bad_input(args, words, cluster):
    done = run("allot", *args, "-f", cluster)
    assert done.returncode == BAD_INPUT and words in done.stderr


@pytest.mark.parametrize("flag, known", [("--node", "a"), ("-n", "default")])
def test_findings_of_what_does_not_exist_are_unknown(flag, known, tmp_path):
    gate = ["allot", "findings", "--fail-on", "critical", "-f", save(tmp_path / "c.yaml", node("a"), WEB), flag]
    assert (run(*gate, known).returncode, run(*gate, "typo").returncode) == (YES, UNKNOWN)


INCOMPLETE_FOLDERS = {
    "kustomization.yaml": ({"web.yaml": WEB_TEXT, "kustomization.yaml": KUSTOMIZATION}, "-k"),
    "kustomization.yml": ({"web.yaml": WEB_TEXT, "kustomization.yml": KUSTOMIZATION}, "-k"),
    "Kustomization": ({"web.yaml": WEB_TEXT, "Kustomization": KUSTOMIZATION}, "-k"),
    "overlay with a patch": (
        {
            "web.yaml": WEB_TEXT,
            "a/b/kustomization.yaml": "patches: [{path: p.yaml}]",
            "a/b/p.yaml": yaml.safe_dump(thing("apps/v1", "Deployment", spec={"replicas": 50})),
        },
        "a/b",
    ),
    "nothing": ({}, "holds no"),
    "only notes": ({"README.md": "Hello"}, "holds no"),
    "an empty file": ({"web.yaml": WEB_TEXT, "failed.yaml": ""}, "failed.yaml"),
    "another extension": ({"web.yaml": WEB_TEXT, "api.yam": WEB_TEXT}, "api.yam"),
    "no extension": ({"web.yaml": WEB_TEXT, "api": "# The API\n---\n" + WEB_TEXT}, "api"),
    "a hidden folder": ({"web.yaml": WEB_TEXT, ".k8s/prod/api.yaml": WEB_TEXT}, ".k8s"),
    "a hidden file": ({"web.yaml": WEB_TEXT, ".api.yaml": WEB_TEXT}, ".api.yaml"),
}
INCOMPLETE_TEXTS = {
    "nothing": ("", "empty"),
    "comments": ("---\n# Source: a.yaml\n---\n", "empty"),
    "an empty List": ("apiVersion: v1\nitems: []\nkind: List\n", "empty"),
    "a List of null": ('{"apiVersion": "v1", "kind": "PodList", "items": null}', "empty"),
    "an empty mapping": ("{}", "empty"),
    "values for a chart": ("replicaCount: 3\n", "empty"),
    "a Kustomization": ("apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n", "-k"),
    "one without its kind": (KUSTOMIZATION, "-k"),
    "files joined with cat": (yaml.safe_dump(deployment("big", 50, ONE_CORE)) + WEB_TEXT, "`---`"),
    "a page of a list": (json.dumps({"kind": "List", "metadata": {"continue": "x"}, "items": [WEB]}), "one page"),
}


def assert_no_gate_is_green(path, words, cluster, stdin=None):
    def ask(*args):
        return run("allot", *args, "-o", "json", stdin=stdin)

    assert_unknown(ask("place", path, "-f", cluster), words)
    assert_unknown(ask("place", path, "--drain", "a", "-f", cluster), words)
    assert_unknown(ask("place", cluster.with_name("web.yaml"), "-f", path), words)
    assert_unknown(ask("why", "default/absent", "-f", path), words)
    assert_unknown(ask("forecast", "-f", path), words)
    done = ask("findings", "--fail-on", "critical", "-f", path)
    assert done.returncode == UNKNOWN and words in " ".join(json.loads(done.stdout)["warnings"])


@pytest.mark.parametrize("case", INCOMPLETE_FOLDERS)
def test_a_folder_that_is_not_read_as_meant_is_unknown(case, cluster, tmp_path):
    files, words = INCOMPLETE_FOLDERS[case]
    save(tmp_path / "web.yaml", WEB)
    assert_no_gate_is_green(write(tmp_path / "app", files), words, cluster)


@pytest.mark.parametrize("case", INCOMPLETE_TEXTS)
def test_text_that_is_not_read_as_meant_is_unknown(case, cluster, tmp_path):
    text, words = INCOMPLETE_TEXTS[case]
    save(tmp_path / "web.yaml", WEB)
    assert_no_gate_is_green("-", words, cluster, stdin=text)


def test_a_link_to_a_folder_is_unknown_unless_that_is_read(cluster, tmp_path):
    app, base = write(tmp_path / "app", {"web.yaml": WEB_TEXT}), write(tmp_path / "base", {"web.yaml": WEB_TEXT})
    (app / "itself").symlink_to(app)
    assert run("allot", "place", app, "-f", cluster).returncode == YES
    (app / "base").symlink_to(base)
    assert_unknown(run("allot", "place", app, "-f", cluster, "-o", "json"), "link")
    assert run("allot", "findings", "--fail-on", "critical", "-f", app, "-f", base).returncode == YES


def test_what_a_repository_usually_holds_is_no_gap(cluster, tmp_path):
    files = {
        "web.yaml": WEB_TEXT,
        "web.yaml.bak": WEB_TEXT,
        "README.md": f"Apply this:\n\n```yaml\n{WEB_TEXT}```\n",
        "off.yaml": "# kind: Deployment\n",
        "values.yaml": "replicaCount: 3\n",
        "none.yaml": "apiVersion: v1\nitems: []\nkind: List\n",
        ".github/workflows/ci.yaml": "on: push\n",
        "..data/web.yaml": WEB_TEXT,
    }
    app = write(tmp_path / "app", files)
    assert run("allot", "place", app, "-f", cluster).returncode == YES
    assert run("allot", "findings", "--fail-on", "critical", "-f", app).returncode == YES


def test_one_empty_file_among_others_is_unknown_however_many_warnings_there_are(cluster, tmp_path):
    repeats = save(tmp_path / "repeats.yaml", *[node("a")] * 150)
    done = run("allot", "findings", "--fail-on", "critical", "-f", repeats, "-f", "-", stdin="")
    assert done.returncode == UNKNOWN and "standard input" in done.stderr


def test_a_view_still_refuses_an_empty_folder_and_reads_a_kustomizations_files(tmp_path):
    for command in ("pods", "findings", "check"):
        assert run("allot", command, "-f", write(tmp_path / "empty", {})).returncode == BAD_INPUT
    answer = allot("pods", "-f", write(tmp_path / "app", INCOMPLETE_FOLDERS["kustomization.yaml"][0]))
    assert len(answer["items"]) == 2 and answer["notices"][0]["code"] == "input-incomplete"


def test_objects_without_a_workload_are_bad_input(place):
    assert place(thing("v1", "ConfigMap")).returncode == BAD_INPUT


UNKNOWN_KINDS = {
    "RayCluster": thing("ray.io/v1", "RayCluster", spec={"workerGroupSpecs": [{"template": TEMPLATE}]}),
    "Template": thing("template.openshift.io/v1", "Template", objects=[WEB]),
    "Knative": thing("serving.knative.dev/v1", "Service", spec={"template": TEMPLATE}),
    "Kruise": WEB | {"apiVersion": "apps.kruise.io/v1beta1", "kind": "StatefulSet"},
    "Workflow": thing("argoproj.io/v1alpha1", "Workflow", spec={"templates": [{"container": {"image": "a"}}]}),
    "no kind": {"spec": WEB["spec"]},
    "misspelt kind": WEB | {"kind": "Deploymnet"},
    "misspelt group": WEB | {"apiVersion": "app/v1"},
    "no group": WEB | {"apiVersion": "v1"},
    "wrong version": WEB | {"apiVersion": "apps/v2"},
    "misspelt quota": thing("v1", "ResourceQouta", spec={"hard": {"pods": "0"}}),
}
PATTERN = {"spec": {"containers": [{"name": "*", "resources": {"limits": {"memory": "?*"}}}]}}
HARMLESS_KINDS = {
    "CRD": thing(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        spec={"versions": [{"schema": {"properties": {"containers": {"default": [ONE_CORE]}}}}]},
    ),
    "ConfigMap": thing("v1", "ConfigMap", data={"containers": WEB_TEXT, "rule": "{{ $labels.pod }}"}),
    "PodTemplate": thing("v1", "PodTemplate", template=TEMPLATE),
    "ControllerRevision": thing("apps/v1", "ControllerRevision", data={"spec": {"template": TEMPLATE}}),
    "VPA": thing("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", spec={"containers": [ONE_CORE]}),
    "Kyverno": thing("kyverno.io/v1", "ClusterPolicy", spec={"rules": [{"mutate": {"spec": TEMPLATE["spec"]}}]}),
    "another policy": thing("example.com/v1", "Rule", spec={"pattern": PATTERN, "containers": [{"name": "app"}]}),
    "Flux": thing("kustomize.toolkit.fluxcd.io/v1", "Kustomization", spec={"path": "./app"}),
    "Longhorn": thing("longhorn.io/v1beta2", "Node", spec={"Containers": 3}),
}


@pytest.mark.parametrize("case", UNKNOWN_KINDS)
def test_a_kind_that_is_skipped_with_what_matters_is_unknown(case, place, tmp_path):
    other = UNKNOWN_KINDS[case]
    for objects in ([other], [deployment("api", 1), other]):
        assert_unknown(place(*objects, flags=["-o", "json"]), "kind")
        assert run("allot", "findings", "--fail-on", "critical", "-f", tmp_path / "new.yaml").returncode == UNKNOWN
    assert place(deployment("big", 50, ONE_CORE), other).returncode == NO


@pytest.mark.parametrize("case", HARMLESS_KINDS)
def test_a_kind_that_starts_no_pod_is_skipped_silently(case, place):
    done = place(WEB, HARMLESS_KINDS[case])
    assert (done.returncode, done.stderr) == (YES, "")


def test_an_unknown_kind_from_a_dump_has_its_pods_there(place, tmp_path):
    dumped = UNKNOWN_KINDS["RayCluster"] | {"metadata": {"name": "it", "uid": "1"}}
    assert place(WEB, dumped).returncode == UNKNOWN
    answer = allot("findings", "--fail-on", "critical", "-f", save(tmp_path / "dump.yaml", node("a"), dumped))
    assert [notice["code"] for notice in answer["notices"]] == ["document-skipped"]


def changed(path, value, original=WEB):
    *parents, last = [int(key) if key.isdigit() else key for key in path.split(".")]
    holder = result = copy.deepcopy(original)
    for key in parents:
        holder = holder[key]
    holder[last] = value
    return result


@pytest.mark.parametrize(
    "path, value, words",
    [
        ("spec.replica", 50, 'did you mean "replicas"'),
        ("replicas", 50, "indentation"),
        ("metadata.namepsace", "shop", 'did you mean "namespace"'),
        ("metadata.name", "web-{{ .Release.Name }}", "helm template"),
        ("spec.nodeSelector", {"a": "b"}, "indentation"),
        ("spec.updateStrategy", {"type": "Recreate"}, "indentation"),
        ("spec.strategy", {"maxSurge": 5}, "indentation"),
        ("spec.template.tolerations", [{"operator": "Exists"}], "indentation"),
        ("spec.template.spec.nodeSelecter", {"a": "b"}, 'did you mean "nodeSelector"'),
        ("spec.template.spec.initContainer", [ONE_CORE], 'did you mean "initContainers"'),
        ("spec.template.spec.nodeAffinity", {"a": "b"}, "indentation"),
        ("spec.template.spec.affinity", {"nodeAffinity": {"required": {"a": "b"}}}, "holds only"),
        ("spec.template.spec.containers.0.resouces", {"requests": {"cpu": 64}}, 'did you mean "resources"'),
        ("spec.template.spec.containers.0.nodeSelector", {"a": "b"}, "indentation"),
    ],
)
def test_a_field_that_would_be_passed_over_is_bad_input(path, value, words, place):
    done = place(changed(path, value))
    assert done.returncode == BAD_INPUT and words in done.stderr
    assert "new.yaml" in done.stderr and "Deployment" in done.stderr and path.replace(".0", "[0]") in done.stderr


def test_a_field_of_a_newer_kubernetes_is_accepted(place):
    assert place(changed("spec.template.spec.workloadRef", {"name": "a"})).returncode == YES


@pytest.mark.parametrize(
    "manifest, words",
    [
        (changed("spec.template.spec.containers.0.resources", {"requests": {"memory": "256m"}}), "256m"),
        (changed("metadata.name", "My_Web"), "would refuse its name"),
        (WEB | {"apiVersion": "extensions/v1beta1"}, "would refuse its apiVersion"),
    ],
)
def test_what_is_hardly_meant_gets_a_warning(manifest, words, place):
    assert words in place(manifest).stderr
    assert words in place(manifest, flags=["-o", "markdown"]).stdout


LIST_TEXT = yaml.safe_dump({"apiVersion": "v1", "items": [WEB, deployment("big", 50, ONE_CORE)], "kind": "List"})


@pytest.mark.parametrize(
    "text, words",
    [
        (LIST_TEXT[: LIST_TEXT.rindex("- apiVersion")], "cut off"),
        (LIST_TEXT[: LIST_TEXT.rindex("  spec:\n    replicas")], "cut off"),
        (WEB_TEXT.replace("replicas: 2", "replicas: {{ .Values.replicas }}"), "helm template"),
        ("{{- if .Values.enabled }}\n" + WEB_TEXT + "{{- end }}\n", "helm template"),
        (
            json.dumps({"kind": "NodeList", "items": [node("a")]}, indent=4)
            + "\n==== START logs for container a of pod b/c ====\nhello\n",
            "--output-directory",
        ),
    ],
    ids=["cut between items", "cut in an item", "a value of Helm", "a condition of Helm", "cluster-info dump"],
)
def test_what_is_no_manifest_gets_a_hint(text, words, cluster):
    for args in (["place", "-", "-f", cluster], ["findings", "-f", "-"]):
        done = run("allot", *args, stdin=text)
        assert done.returncode == BAD_INPUT and words in done.stderr


def renderer(folder, name, script):
    """The environment in which a script of this name is the only program."""
    write(folder, {name: "#!/bin/sh\n" + script})
    (folder / name).chmod(0o755)
    return {"PATH": str(folder)}


@pytest.mark.parametrize("program, verb", [("kubectl", "kustomize"), ("kustomize", "build")])
def test_k_renders_with_the_program_that_is_there(program, verb, cluster, tmp_path):
    app = write(tmp_path / "my app; true", {"rendered": yaml.safe_dump(deployment("web", 50, ONE_CORE))})
    env = renderer(tmp_path / "bin", program, f'[ "$1" = {verb} ] && /bin/cat "$2/rendered"')
    assert run("allot", "place", "-k", app, "-f", cluster, env=env).returncode == NO
    assert len(allot("pods", "-k", app, env=env)["items"]) == 50
    assert allot("check", "-k", app, env=env)["items"] == []


@pytest.mark.parametrize(
    "program, script, code, words",
    [
        ("other", "", BAD_INPUT, "neither is on the PATH"),
        ("kubectl", f"echo '{json.dumps(WEB)}'; echo no such base >&2; exit 1", BAD_INPUT, "no such base"),
        ("kubectl", "", UNKNOWN, "empty"),
    ],
    ids=["no program", "it fails halfway", "it renders nothing"],
)
def test_k_never_passes_without_manifests(program, script, code, words, cluster, tmp_path):
    env = renderer(tmp_path / "bin", program, script)
    for args in (["place", "-f", cluster], ["findings", "--fail-on", "critical"]):
        done = run("allot", *args, "-k", tmp_path, env=env)
        assert done.returncode == code and words in done.stderr


def test_a_manifest_goes_to_the_contexts_namespace(tmp_path):
    with ApiServer() as server:
        server.lists["/api/v1/nodes"] = [node("a")]
        path = server.kubeconfig(tmp_path / "config")
        path.write_text(path.read_text().replace('"user": "u"}', '"user": "u", "namespace": "shop"}'))
        done = run("allot", "place", save(tmp_path / "web.yaml", WEB), "--kubeconfig", path, "-o", "json")
    assert json.loads(done.stdout)["items"][0]["namespace"] == "shop"


PACKING = {
    "apiVersion": "kubescheduler.config.k8s.io/v1",
    "kind": "KubeSchedulerConfiguration",
    "profiles": [{"schedulerName": "default-scheduler"}, {"schedulerName": "packer"}],
}


def test_a_scheduler_config_counts_wherever_the_answer_is_made(programs, cluster, tmp_path):
    config = ["--scheduler-config", save(tmp_path / "config.yaml", PACKING)]
    packed = deployment("web", 1, ONE_CORE, schedulerName="packer")
    web = save(tmp_path / "web.yaml", packed)
    for source in (["-f", cluster], ["--server", programs.aggregator("-f", cluster).url]):
        assert run("allot", "place", web, *source).returncode == UNKNOWN
        assert run("allot", "place", web, *source, *config).returncode == YES
    done = run("allot", "forecast", *source, *config)
    assert done.returncode == BAD_INPUT and "start it with that flag" in done.stderr
    why = ["allot", "why", "default/web-0", "-f", cluster, "-f", web]
    assert (run(*why).returncode, run(*why, *config).returncode) == (UNKNOWN, YES)
    done = run(*why, "--scheduler-config", web)
    assert done.returncode == BAD_INPUT and "one KubeSchedulerConfiguration" in done.stderr


def test_the_aggregator_takes_a_scheduler_config(programs, cluster, tmp_path):
    aggregator = programs.aggregator("-f", cluster, "--scheduler-config", save(tmp_path / "config.yaml", PACKING))
    web = save(tmp_path / "web.yaml", deployment("web", 1, ONE_CORE, schedulerName="packer"))
    assert run("allot", "place", web, "--server", aggregator.url).returncode == YES
    assert run("allot", "place", web, "--server", aggregator.url, "--at", "0s").returncode == YES


@pytest.fixture
def answering():
    """Starts a server that gives this answer to every question, and returns the flags that name it."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("content-length", 0)))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"items": [], "warnings": []} | server.answer, separators=(",", ":")).encode())

        def log_message(self, *_):
            pass

    def start(**answer):
        server.answer = answer
        return ["--server", f"http://127.0.0.1:{server.server_port}"]

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield start
        server.shutdown()


@pytest.mark.parametrize(
    "flags, code",
    [([], YES), (["--drain", "b"], UNKNOWN), (["--like", "a", "--like", "b"], UNKNOWN), (["--hpa-max"], UNKNOWN)],
)
def test_an_older_aggregators_yes_does_not_pass_silently(flags, code, answering):
    done = run("allot", "place", "--drain", "a", *flags, *answering(fits=True, drained=["a"]))
    assert done.returncode == code and "older" in done.stderr


def full_answer(text="web", workloads=1):
    item = {
        "namespace": "shop",
        "kind": "Deployment",
        "name": text,
        "add": [{"node": "a"}],
        "remove": [],
        "pending": [{"created": True, "reasons": {text: 2}}, {"created": False, "reasons": {"exceeded quota": 0}}],
        "preempt": [{"namespace": "batch", "pod": text, "node": "a"}],
        "requests": {"before": {"cpu": 1000, "memory": 2 << 30}, "after": {"cpu": 3000, "memory": 1 << 30, text: 1}},
        "rollout": {"strategy": "RollingUpdate", "replicas": 3, "updated": 1, "complete": False},
    }
    return {
        "items": [item | {"namespace": f"shop{i or ''}"} for i in range(workloads)],
        "warnings": [text + str(i) for i in range(workloads)],
        "verdict": "no",
        "fits": False,
        "unknown": [{"text": f"no list of {text}{i}"} for i in range(workloads)],
        "blockers": [{"object": text, "reason": text}] * workloads,
        "holds": [{"object": "Pod/shop/db", "reason": text}] * workloads,
        "addedNodes": ["n-1", "n-2"],
        "nodesNeeded": 2,
    }


def test_the_table_and_csv_show_the_whole_answer(answering):
    command = ["allot", "place", "--drain", "a", *answering(**full_answer())]
    done = run(*command)
    text = " ".join(done.stdout.split())
    assert done.returncode == NO and done.stdout.endswith("\nVerdict: no\n")
    for words in (
        "preempt 1 a batch/web",
        "not created 1",
        "never created: exceeded quota",
        "stops with 1 of 3 pods updated",
        "Pod/shop/db keeps an autoscaler",
        "2 new nodes like that for the pods that new nodes can help",
        "Unknown: no list of web",
    ):
        assert words in text
    rows = list(csv.DictReader(io.StringIO(run(*command, "-o", "csv").stdout)))
    assert [(row["action"], row["pod"]) for row in rows] == [
        ("add", ""),
        ("pending", ""),
        ("not-created", ""),
        ("preempt", "batch/web"),
    ]


def test_the_comment_has_the_verdict_and_the_change_in_requests(place):
    done = place(WEB, deployment("api", 1, ONE_CORE), flags=["-o", "markdown"])
    assert done.returncode == YES and done.stdout.startswith("## Allot's verdict: yes\n")
    assert "| `default/deployment/web` | 2 added | 0 → 2 (+2) | 0 → 2Gi (+2Gi) |" in done.stdout
    assert "| **In all** | 3 added | 0 → 3 (+3) | 0 → 3Gi (+3Gi) |" in done.stdout


@pytest.mark.parametrize("workloads, repeats", [(1, 1), (2000, 1), (100, 200)])
def test_the_comment_keeps_text_as_text_and_fits_github(workloads, repeats, answering):
    odd = "`` <img src=x> @octocat [a](http://example.com) \\| |\n# é " * repeats
    text = run("allot", "place", "--drain", "a", "-o", "markdown", *answering(**full_answer(odd, workloads))).stdout
    outside_code = re.sub(r"`[^`\n]+`", "", text)
    assert len(text.encode()) < 65536 and "octocat" in text
    assert not re.search(r"[`<@\[\\]|example|^# ", outside_code, re.M)
    rows = [line for line in text.splitlines() if line.startswith("|")]
    assert {row.count("|") for row in rows} == {6}
    assert f"| {workloads} → {3 * workloads} (+{2 * workloads}) |" in rows[-1] and "(-" in rows[-1]
