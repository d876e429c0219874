"""Quick ways to feed a store, so that the sender is not what is measured."""
import socket
import struct

import snappy

METRICS = "cpu_used", "cpu_peak", "memory_used", "memory_peak"


class Connection:
    def __init__(self, url, path, headers="", tls=None):
        host = url.split("//")[1]
        self.socket = socket.create_connection(("127.0.0.1", int(host.split(":")[1])))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname="127.0.0.1")
        self.head = f"POST {path} HTTP/1.1\r\nhost: {host}\r\n{headers}content-length: %d\r\n\r\n".encode()

    def send(self, body):
        self.socket.sendall(self.head % len(body) + body)

    def receive(self):
        answer = b""
        while not answer.endswith(b"\r\n\r\n" if answer[9:12] == b"204" else b"}\n"):
            piece = self.socket.recv(65536)
            answer += piece
            assert piece and answer[9:10] == b"2", answer
        return answer


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, content):
    return varint(number << 3 | 2) + varint(len(content)) + content


class RemoteWrite:
    """A player's values as requests of Prometheus' remote write."""

    HEADERS = "content-type: application/x-protobuf\r\ncontent-encoding: snappy\r\n"

    def __init__(self, player):
        self.heads, metrics = [], [*METRICS, *(f"stall_{i}" for i in range(player.width - len(METRICS)))]
        for i, labels in enumerate(player.series):
            for j, metric in enumerate(metrics if labels else ()):
                pairs = sorted({"__name__": metric, **labels}.items())
                text = b"".join(field(1, field(1, name.encode()) + field(2, value.encode())) for name, value in pairs)
                # Then a sample of 16 bytes: a double, and a time that takes six.
                self.heads.append((player.width * i + j, b"\x0a" + varint(len(text) + 18) + text + b"\x12\x10\x09"))

    def body(self, seconds, values):
        end, pack = b"\x10" + varint(1000 * seconds), struct.Struct("<d").pack
        return snappy.compress(b"".join([head + pack(values[i]) + end for i, head in self.heads]))
