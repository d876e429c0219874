"""Allot's webhook beside a later one, which makes the API server call Allot's again."""
import base64
import http.server
import json
import ssl
import threading

import pytest

from harness.chart import rendered, settings
from harness.lab import LAB, create, get, kubectl
from harness.objects import domain, pod, policy, subset
from harness.pools import GATE, admitted
from harness.programs import eventually


class Labeller(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["content-length"])))
        patch = json.dumps([{"op": "add", "path": "/metadata/labels", "value": {"app": "web", "late": "done"}}])
        response = {"allowed": True, "patchType": "JSONPatch", "patch": base64.b64encode(patch.encode()).decode()}
        review["response"] = {"uid": review.pop("request")["uid"], **response}
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(review).encode())


@pytest.fixture
def labeller():
    """Adds a webhook that gives the label app=web to the pods that have the label `late`."""
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Labeller)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(LAB / "tls.crt", LAB / "tls.key")
    server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()

    def add():
        config = get("mutatingwebhookconfiguration", "allot")
        config["metadata"] = {"name": "later"}  # They are called in the order of their names.
        (webhook,) = config["webhooks"]
        webhook["clientConfig"]["url"] = f"https://127.0.0.1:{server.server_port}"
        webhook.update(name="later.example.com", reinvocationPolicy="Never", failurePolicy="Fail", timeoutSeconds=30)
        webhook["objectSelector"] = {"matchExpressions": [{"key": "late", "operator": "Exists"}]}
        create(config)

    yield add
    server.shutdown()
    server.server_close()


def test_a_label_from_a_later_webhook_counts_and_nothing_is_added_twice(enforce, labeller):
    enforce(
        policy("web", subset("a")),
        domain("batch", "pool:batch", "disk:ssd", enforce=True, exclusive=True),
        domain("gpu", "pool:gpu", enforce=True, exclusive=True),
    )
    (ours,) = rendered(*settings("enforce.placement"))["MutatingWebhookConfiguration/allot-webhook"]["webhooks"]
    # With a long timeout, a busy machine can't make a call fail open.
    patch = {"name": ours["name"], "reinvocationPolicy": ours["reinvocationPolicy"], "timeoutSeconds": 30}
    kubectl("patch", "mutatingwebhookconfiguration", "allot", "-p", json.dumps({"webhooks": [patch]}))
    labeller()

    def placement(labels, scheduler):
        spec = admitted(pod("probe", labels=labels, schedulerName=scheduler))
        return spec["schedulingGates"], spec["schedulerName"], spec["affinity"]

    eventually(lambda: "gpu" in str(placement({"late": "yes"}, "batch")) and placement({"app": "web"}, "gpu"))
    for scheduler in "batch", "default-scheduler":
        called_once = eventually(lambda: placement({"app": "web"}, scheduler))
        assert called_once[:2] == ([GATE], "default-scheduler")
        for labels in {"late": "yes"}, {"late": "yes", "app": "web"}:
            assert eventually(lambda: placement(labels, scheduler)) == called_once
