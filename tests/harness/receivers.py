"""What notifications are sent to, on loopback: a webhook of our own, and Debian's Alertmanager."""
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.stores import Store


class Webhook(ThreadingHTTPServer):
    """It answers with `status`, and keeps what it has accepted."""

    def __init__(self):
        self.status, self.messages, self.refused, self.arrivals = 200, [], [], []
        super().__init__(("127.0.0.1", 0), Receive)
        self.url = f"http://127.0.0.1:{self.server_port}/hooks/s3cret"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Receive(BaseHTTPRequestHandler):
    def do_POST(self):
        body, status = json.loads(self.rfile.read(int(self.headers["content-length"]))), self.server.status
        if status == 200:
            self.server.arrivals.append(time.time())
        (self.server.messages if status == 200 else self.server.refused).append(body)
        self.send_response(status)
        self.send_header("content-length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


class Alertmanager(Store):
    """It passes each alert on to `webhook` at once."""

    def __init__(self, folder, webhook):
        route = {"receiver": "hook", "group_by": ["..."], "group_wait": "0s", "group_interval": "1s"}
        config = folder.with_suffix(".json")
        config.write_text(
            json.dumps({"route": route, "receivers": [{"name": "hook", "webhook_configs": [{"url": webhook.url}]}]})
        )
        flags = "--storage.path={folder}", "--web.listen-address={address}", "--cluster.listen-address="
        super().__init__("prometheus-alertmanager", folder, f"--config.file={config}", *flags)
        self.webhook = webhook

    def query(self, _):
        return self.get("/-/ready")

    def passed_on(self, status="firing"):
        return [alert for message in self.webhook.messages for alert in message["alerts"] if alert["status"] == status]
