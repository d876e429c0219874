"""Stands in for an API server, for the faults that a real one won't produce on demand."""
import json
import queue
import threading
import time
import urllib.parse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ApiServer(ThreadingHTTPServer):
    PAGE = 2

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.lists = {"/api/v1/nodes": [], "/api/v1/pods": []}
        self.pod_events = queue.Queue()  # None ends the watch.
        self.fault = lambda path, query: None  # May return (status, headers).
        self.token = "first"
        self.requests = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)

    def kubeconfig(self, path, user=None):
        path.write_text(
            json.dumps(
                {
                    "current-context": "c",
                    "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
                    "clusters": [{"name": "c", "cluster": {"server": f"http://127.0.0.1:{self.server_port}"}}],
                    "users": [{"name": "u", "user": user or {"token": self.token}}],
                }
            )
        )
        return path

    def pod_requests(self):
        return [(when, query) for when, path, query in self.requests if path == "/api/v1/pods"]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body=None, headers=()):
        self.send_response(status)
        for header in dict(headers).items():
            self.send_header(*header)
        self.end_headers()
        if body:
            self.wfile.write(json.dumps(body).encode())

    def do_GET(self):
        server, url = self.server, urllib.parse.urlparse(self.path)
        query = dict(urllib.parse.parse_qsl(url.query))
        server.requests.append((time.monotonic(), url.path, query))
        fault = (
            (401, {}) if self.headers["authorization"] != f"Bearer {server.token}" else server.fault(url.path, query)
        )
        if fault or url.path not in server.lists:
            status, headers = fault or (404, {})
            return self.reply(status, {"kind": "Status", "code": status, "message": f"fault {status}"}, headers)
        if "watch" in query:
            self.reply(200)
            events = server.pod_events if url.path == "/api/v1/pods" else queue.Queue()
            for event in iter(events.get, None):
                self.wfile.write(json.dumps(event).encode() + b"\n")
            return
        items, start = server.lists[url.path], int(query.get("continue", 0))
        end = start + server.PAGE if "limit" in query else len(items)
        more = {"continue": str(end)} if end < len(items) else {}
        self.reply(200, {"metadata": {"resourceVersion": "10", **more}, "items": items[start:end]})
