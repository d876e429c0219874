"""Debian's Prometheus and VictoriaMetrics, on loopback."""
import json
import shutil
import socket
import subprocess
import urllib.parse
import urllib.request

from harness.programs import DIRECT, eventually, need


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Store:
    def __init__(self, program, folder, *flags):
        need(shutil.which(program), f"{program} is not installed")
        self.folder, self.address = folder, f"127.0.0.1:{free_port()}"
        self.url = "http://" + self.address
        self.command = [program, *(flag.format(folder=folder, address=self.address) for flag in flags)]
        self.headers = {}  # For every request.
        folder.mkdir()

    def start(self):
        with open(f"{self.folder}.log", "a") as log:
            self.process = subprocess.Popen(self.command, stderr=log, env={"PATH": "/usr/bin"})
        try:
            eventually(lambda: self.query("1"))
        except BaseException:
            self.process.kill()
            self.process.wait()
            raise
        return self

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(120)
        finally:
            self.process.kill()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()

    def get(self, path, **query):
        request = urllib.request.Request(f"{self.url}{path}?{urllib.parse.urlencode(query)}", headers=self.headers)
        return DIRECT.open(request, timeout=120).read()

    def query(self, expression):
        return json.loads(self.get("/api/v1/query", query=expression))["data"]["result"]


def victoria(folder):
    flags = "-storageDataPath={folder}", "-httpListenAddr={address}", "-retentionPeriod=1y", "-search.latencyOffset=0s"
    return Store("victoria-metrics", folder, *flags)


def prometheus(folder, config, *flags):
    path = folder.with_suffix(".json")
    path.write_text(json.dumps(config))
    own = "--storage.tsdb.path={folder}", "--web.listen-address={address}", f"--config.file={path}"
    return Store("prometheus", folder, *own, *flags)
