"""Stands in for an API server, for the faults that a real one won't produce on demand."""
import contextlib
import json
import queue
import select
import ssl
import threading
import time
import urllib.parse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class GeneratedList:
    """Stands in for a long list of objects, and makes only those that a page needs."""

    def __init__(self, count, make):
        self.count, self.make = count, make

    def __len__(self):
        return self.count

    def __getitem__(self, part):
        return [self.make(index) for index in range(self.count)[part]]


class ApiServer(ThreadingHTTPServer):
    PAGE = 2
    request_queue_size = 128  # An aggregator opens a connection for each kind at once.

    def __init__(self, certificate=None):
        """With the paths of a certificate and its key, it speaks HTTPS and wants `token`. Else it must get none."""
        super().__init__(("127.0.0.1", 0), Handler)
        self.certificate = certificate
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(*certificate)
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.lists = {"/api/v1/nodes": [], "/api/v1/pods": []}
        self.pod_events = queue.Queue()  # None ends the watch.
        self.events = {}  # The same for other paths, where a test adds a queue.
        self.documents = {}  # Answers that are not lists, such as discovery.
        self.fault = lambda path, query: None  # May return (status, headers).
        self.token = "first"
        self.requests = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)

    def kubeconfig(self, path, user=None, port=None):
        """`port` is that of a proxy in front of this server."""
        cluster = {"server": f"{'https' if self.certificate else 'http'}://127.0.0.1:{port or self.server_port}"}
        if self.certificate:
            cluster["certificate-authority"] = str(self.certificate[0])
        path.write_text(
            json.dumps(
                {
                    "current-context": "c",
                    "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
                    "clusters": [{"name": "c", "cluster": cluster}],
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

    def watch(self, events, seconds):
        """It sends chunks, as the real server does, so that a client can tell the end of a watch from a cut."""
        ends = time.monotonic() + seconds
        self.protocol_version = "HTTP/1.1"
        self.reply(200, headers={"transfer-encoding": "chunked", "connection": "close"})
        with contextlib.suppress(queue.Empty):
            while True:
                event = events.get(timeout=max(ends - time.monotonic(), 0))
                if self.client_has_left():
                    with events.not_empty:  # The event is for the client's next watch.
                        events.queue.appendleft(event)
                        events.not_empty.notify()
                    return
                if event is None:
                    break
                line = json.dumps(event).encode() + b"\n"
                self.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))
        self.wfile.write(b"0\r\n\r\n")

    def client_has_left(self):
        poller = select.poll()
        poller.register(self.connection, select.POLLRDHUP)
        return bool(poller.poll(0))

    def do_GET(self):
        server, url = self.server, urllib.parse.urlparse(self.path)
        query = dict(urllib.parse.parse_qsl(url.query))
        server.requests.append((time.monotonic(), url.path, query))
        wanted = f"Bearer {server.token}" if server.certificate else None
        fault = (401, {}) if self.headers["authorization"] != wanted else server.fault(url.path, query)
        if not fault and url.path in server.documents:
            return self.reply(200, server.documents[url.path])
        if fault or url.path not in server.lists:
            status, headers = fault or (404, {})
            return self.reply(status, {"kind": "Status", "code": status, "message": f"fault {status}"}, headers)
        if "watch" in query:
            events = server.pod_events if url.path == "/api/v1/pods" else server.events.get(url.path, queue.Queue())
            with contextlib.suppress(OSError):
                self.watch(events, int(query.get("timeoutSeconds", 3600)))
            return
        items, start = server.lists[url.path], int(query.get("continue", 0))
        end = start + server.PAGE if "limit" in query else len(items)
        more = {"continue": str(end)} if end < len(items) else {}
        self.reply(200, {"metadata": {"resourceVersion": "10", **more}, "items": items[start:end]})
