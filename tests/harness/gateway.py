"""A gateway in front of the lab's API server, as Rancher and the clouds have one. It records who asks for what."""
import contextlib
import http.client
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.lab import LAB


class Gateway(ThreadingHTTPServer):
    """It listens on loopback. `certificate` is the paths of a chain and its key."""

    address_family = socket.AF_INET6
    request_queue_size = 128

    def __init__(self, token, certificate=None, prefix="", host="::ffff:127.0.0.1", client_authority=None):
        super().__init__((host, 0), Handler)
        self.token, self.prefix, self.seen = token, prefix, []
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(*certificate)
            if client_authority:
                tls.load_verify_locations(client_authority)
                tls.verify_mode = ssl.CERT_REQUIRED
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)

    def take_identity(self):
        """The headers that have said who asks, which must be the same in all requests since the last call."""
        seen, self.seen = self.seen, []
        assert all(each == seen[0] for each in seen), seen
        return seen[0] if seen else None


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self):
        identity = ("host", "authorization", "impersonate-")
        headers = [(name.lower(), value) for name, value in self.headers.items()]
        self.server.seen.append(sorted(each for each in headers if each[0].startswith(identity)))
        if not self.path.startswith(self.server.prefix + "/"):
            return self.send_error(404)
        tls = ssl.create_default_context(cafile=LAB / "tls.crt")
        with contextlib.closing(http.client.HTTPSConnection("127.0.0.1", 6443, context=tls)) as upstream:
            headers = {"authorization": f"Bearer {self.server.token}", "accept": self.headers.get("accept", "*/*")}
            upstream.request("GET", self.path.removeprefix(self.server.prefix), headers=headers)
            response = upstream.getresponse()
            body = response.read()
        self.send_response(response.status)
        self.send_header("content-type", response.headers["content-type"])
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
