"""An OpenID Connect issuer at the address that the lab's API server trusts. It signs in whoever `user` names."""
import base64
import http.server
import json
import ssl
import subprocess
import threading
import time
import urllib.parse

from harness.lab import LAB

ADDRESS = ("10.88.0.1", 5556)
ISSUER = "https://%s:%d" % ADDRESS
CLIENT = "kubernetes"


def encoded(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def openssl(*args, stdin=None):
    return subprocess.run(["openssl", *args], input=stdin, capture_output=True, check=True).stdout


def id_token(email):
    now = int(time.time())
    claims = {"iss": ISSUER, "aud": CLIENT, "sub": email, "email": email, "email_verified": True, "exp": now + 3600}
    text = ".".join(encoded(json.dumps(part).encode()) for part in ({"alg": "RS256", "kid": "lab"}, claims))
    return f"{text}.{encoded(openssl('dgst', '-sha256', '-sign', LAB / 'tls.key', stdin=text.encode()))}"


def public_key():
    modulus = openssl("rsa", "-in", LAB / "tls.key", "-noout", "-modulus").decode().split("=")[1]
    return {"kty": "RSA", "alg": "RS256", "use": "sig", "kid": "lab", "e": "AQAB", "n": encoded(bytes.fromhex(modulus))}


class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, document):
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def do_GET(self):
        url = urllib.parse.urlsplit(self.path)
        if url.path == "/authorize":
            query = dict(urllib.parse.parse_qsl(url.query))
            back = urllib.parse.urlencode({"code": self.server.user, "state": query["state"]})
            self.send_response(302)
            self.send_header("location", f"{query['redirect_uri']}?{back}")
            self.end_headers()
        elif url.path == "/keys":
            self.answer({"keys": [public_key()]})
        else:
            paths = {"authorization_endpoint": "/authorize", "token_endpoint": "/token", "jwks_uri": "/keys"}
            self.answer({"issuer": ISSUER, **{key: ISSUER + path for key, path in paths.items()}})

    def do_POST(self):
        form = dict(urllib.parse.parse_qsl(self.rfile.read(int(self.headers["content-length"])).decode()))
        token = id_token(form["code"])
        self.answer({"access_token": "unused", "token_type": "Bearer", "expires_in": 3600, "id_token": token})


class Issuer(http.server.ThreadingHTTPServer):
    user = ""

    def __init__(self):
        super().__init__(ADDRESS, Handler)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(LAB / "tls.crt", LAB / "tls.key")
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
