"""A loopback proxy in front of a real API server, which can make the lists and watches of one kind fail."""
import contextlib
import http.client
import json
import socket
import threading
import urllib.parse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.control_plane import write_kubeconfig


class FailingProxy(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, plane, kubeconfig):
        super().__init__(("127.0.0.1", 0), Handler)
        self.plane = plane
        self.kubeconfig = write_kubeconfig(kubeconfig, {"server": f"http://127.0.0.1:{self.server_port}"}, {})
        self.lock = threading.Lock()
        self.failing = {}  # A status for each plural.
        self.listed = set()  # The plurals of all that was listed.
        self.watches = []  # Pairs of a plural and a socket to the API server.
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        self.end_watches(lambda _: True)
        super().__exit__(*details)

    def end_watches(self, is_wanted):
        with self.lock:
            for plural, upstream in self.watches:
                if is_wanted(plural):
                    with contextlib.suppress(OSError):
                        upstream.shutdown(socket.SHUT_RDWR)

    @contextlib.contextmanager
    def failing_kind(self, plural, status):
        with self.lock:
            self.failing[plural] = status
        self.end_watches(plural.__eq__)
        try:
            yield
        finally:
            del self.failing[plural]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(OSError, http.client.HTTPException):
            super().handle()

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def forward(self):
        proxy, url = self.server, urllib.parse.urlparse(self.path)
        plural, query = url.path.rpartition("/")[2], urllib.parse.parse_qs(url.query)
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if "limit" in query:
            proxy.listed.add(plural)
        if "watch" in query:
            self.upstream = None
        if not getattr(self, "upstream", None):
            self.upstream = proxy.plane.connect()
            self.upstream.connect()
        with proxy.lock:
            status = proxy.failing.get(plural) if self.command == "GET" else None
            if "watch" in query:
                proxy.watches.append((plural, self.upstream.sock))
        if status:
            refusal = {"kind": "Status", "code": status, "message": http.HTTPStatus(status).phrase}
            return self.reply(status, json.dumps(refusal).encode())
        headers = {name: self.headers[name] for name in ("accept", "content-type") if name in self.headers}
        headers["authorization"] = f"Bearer {proxy.plane.token}"
        self.upstream.request(self.command, self.path, body, headers)
        response = self.upstream.getresponse()
        if "watch" not in query or response.status != 200:
            return self.reply(response.status, response.read())
        self.send_response(200)
        self.send_header("connection", "close")
        self.end_headers()
        for line in response:
            self.wfile.write(line)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward
