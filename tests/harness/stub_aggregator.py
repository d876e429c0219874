"""Stands in for an aggregator of another release, or for one that fails."""
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

RECEIPT = {"items": [{"duplicate": False}], "warnings": []}
HANG_UP = "hang up"


class StubAggregator(ThreadingHTTPServer):
    """Answers each report with `receipt`, unless `refuse(report)` returns a {status, body} or HANG_UP."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            report = json.loads(self.rfile.read(int(self.headers["content-length"])))
            refusal = self.server.refuse(report)
            (self.server.refused if refusal else self.server.accepted).append(report)
            if refusal == HANG_UP:
                return
            body = json.dumps(refusal["body"] if refusal else self.server.receipt, separators=(",", ":")).encode()
            self.send_response(refusal["status"] if refusal else 200)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.receipt = RECEIPT
        self.refuse = lambda report: None
        self.accepted = []
        self.refused = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)

    def refuse_kills(self, refusal):
        self.refuse = lambda report: refusal if report["kills"] else None

    def kills(self):
        return [kill for report in self.accepted for kill in report["kills"]]


def refusal(status, code, reason=None):
    return {"status": status, "body": {"error": {"code": code, "message": "no", "reason": reason, "object": None}}}
