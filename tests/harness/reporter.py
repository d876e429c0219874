"""Sends reports as an agent does, and checks afterwards that each one that was acknowledged is there once."""
import http.client
import json
import threading
import time
from collections import Counter

from harness.objects import report, stamp


class Reporter(threading.Thread):
    """As an agent does, it sends each report until it is acknowledged. Each holds one kill and one CPU-second."""

    def __init__(self, name, url):
        super().__init__(daemon=True)
        self.name, self.began, self.done = name, int(time.time()) - 6 * 3600, False
        self.connection = http.client.HTTPConnection(url.split("//")[1], timeout=30)
        self.acknowledged, self.outcomes = 0, Counter()
        self.abandoned = False

    def abandon(self):
        self.abandoned = True

    def send(self, number):
        when = self.began + number
        names = {"podUid": f"uid-{self.name}", "namespace": self.name, "pod": "p", "container": "main"}
        cgroup = {"path": "/p/main", "kind": "container", "containerId": "c", "cpuUsed": 1000, "cpuSeconds": 1, **names}
        kill = {"id": f"k{number}", "time": stamp(when)}
        whole = cgroup | {"path": "/p", "kind": "pod", "containerId": None, "container": None}
        body = report(self.name, when, [whole, cgroup], sequence=number, intervalSeconds=1, kills=[kill])
        try:
            self.connection.request("POST", "/api/v1/reports", json.dumps(body).encode())
            response = self.connection.getresponse()
            answer = json.load(response)
        except (OSError, http.client.HTTPException):
            self.connection.close()
            return "cut off"
        if response.status != 200:
            return 507 if response.status == 507 else answer["error"]["message"]
        return "duplicate" if answer["items"][0]["duplicate"] else "stored"

    def run(self):
        outcome = "stored"
        while not self.abandoned and not (self.done and outcome in ("stored", "duplicate")):
            outcome = self.send(self.acknowledged + 1)
            self.outcomes[outcome] += 1
            if outcome in ("stored", "duplicate"):
                self.acknowledged += 1
            else:
                time.sleep(0.01)

    def check_all_stored(self, aggregator):
        self.connection.close()
        numbers = range(1, self.acknowledged + 1)
        assert kill_ids(aggregator, self.name) == sorted(f"k{number}" for number in numbers)
        assert {self.send(number) for number in numbers} == {"duplicate"}
        (used,) = aggregator.items("usage", namespace=self.name, **{"from": stamp(self.began - 7200)})
        assert round(used["usedCoreHours"] * 3600) == self.acknowledged


def kill_ids(aggregator, name):
    ids, token = [], ""
    while token is not None:
        page = aggregator.get("ooms", node=name, limit=10000, **{"continue": token})
        ids += [kill["id"] for kill in page["items"]]
        token = page.get("continue")
    return sorted(ids)
