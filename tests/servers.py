"""A real HTTP server on loopback, which answers as a test tells it to and remembers what it was asked."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Request:
    path: str
    headers: Message
    body: object
    port: int  # the client's, so one for each connection
    time: float


@dataclass(frozen=True)
class Reply:
    status: int = 200
    body: object = None  # JSON, or bytes to send as they are
    headers: dict[str, str] = field(default_factory=dict)


HANG_UP = Reply(0)


class Server(ThreadingHTTPServer):
    """`with Server(answer) as server`, where `answer` maps a request's JSON to a `Reply` or just to its JSON."""

    request_queue_size = 64

    def __init__(self, answer: Callable):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.requests: list[Request] = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(Request(self.path, self.headers, body, self.client_address[1], time.monotonic()))
        reply = self.server.answer(body)
        if reply is HANG_UP:
            self.close_connection = True
            return
        if not isinstance(reply, Reply):
            reply = Reply(body=reply)
        content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        with suppress(ConnectionError):  # the client may have stopped waiting
            self.send_response(reply.status)
            for name, value in {"Content-Length": str(len(content)), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass
