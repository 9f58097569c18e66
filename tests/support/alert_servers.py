"""Webhook and SMTP server stubs on loopback."""

import json
import threading
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import takewhile
from socketserver import StreamRequestHandler, TCPServer


def _start_server(server):
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    return server


def start_webhook_server():
    """Start a server that appends each POST to `received` and responds with its `status` and `reply`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.received.append({"path": self.path, "headers": self.headers, "body": body})
            self.send_response(server.status)
            self.send_header("Location", f"{server.url}/elsewhere")
            self.end_headers()
            self.wfile.write(server.reply)

        def log_message(self, *arguments):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.url, server.received = f"http://127.0.0.1:{server.server_port}", []
    server.status, server.reply = 200, b'{"errcode": 0, "code": 0}'
    return _start_server(server)


def start_mail_server():
    """Start an SMTP server that records commands in `commands` and parsed messages in `received`."""

    class Handler(StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 ready\r\n")
            for line in self.rfile:
                server.commands.append(line.decode())
                if line.upper().startswith(b"DATA"):
                    self.wfile.write(b"354 go on\r\n")
                    message = b"".join(takewhile(b".\r\n".__ne__, self.rfile))
                    server.received.append(message_from_bytes(message, policy=policy.default))
                self.wfile.write(b"250 fine\r\n")

    server = TCPServer(("127.0.0.1", 0), Handler)
    server.commands, server.received = [], []
    return _start_server(server)
