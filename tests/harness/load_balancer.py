"""A TCP proxy on loopback that treats connections as load balancers do on a bad day."""
import contextlib
import select
import socket
import socketserver
import struct
import threading
import time


class LoadBalancer(socketserver.ThreadingTCPServer):
    """It passes bytes to and from `port`, and cuts a connection once that has been idle for `idle_seconds`."""

    daemon_threads, request_queue_size = True, 128

    def __init__(self, port, idle_seconds=None, resets=False):
        super().__init__(("127.0.0.1", 0), Relay)
        self.port, self.upstream_port = self.server_address[1], port
        self.idle_seconds = idle_seconds
        self.resets = resets  # A cut is an RST, and not a FIN.
        self.has_backend = True  # Without one, it accepts connections and closes them.
        self.cuts = 0
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *details):
        self.has_backend = False
        self.shutdown()
        super().__exit__(*details)

    def shutdown_request(self, request):
        request.close()  # Shutting it down first would send a FIN before an RST.


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        balancer = self.server
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", balancer.upstream_port)) as upstream:
            other_end, last_used = {self.request: upstream, upstream: self.request}, time.monotonic()
            while balancer.has_backend:
                ready = select.select(list(other_end), [], [], 0.1)[0]
                if not ready and balancer.idle_seconds and time.monotonic() - last_used > balancer.idle_seconds:
                    balancer.cuts += 1
                    if balancer.resets:
                        self.request.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                    return
                for source in ready:
                    data, last_used = source.recv(65536), time.monotonic()
                    if not data:
                        return
                    other_end[source].sendall(data)
