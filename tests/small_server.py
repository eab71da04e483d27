"""A server on loopback for the faults that a real wiki cannot be made to show."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from kbquality.progress import Progress


@dataclass
class Reply:
    body: bytes | str | dict = b""
    status: int = 200
    headers: dict = field(default_factory=dict)  # None leaves one out
    cut: int | None = None  # the connection is dropped after so many bytes of the body


class Notes(Progress):
    def __init__(self, answer=None):
        self.notes, self.questions, self.answer = [], [], answer

    def note(self, text):
        self.notes.append(text)

    def ask(self, question):
        self.questions.append(question)
        return self.answer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.fields = dict(parse_qsl(form or urlsplit(self.path).query))
        self.server.requests.append(self)
        reply = self.server.answer(self)
        body = json.dumps(reply.body) if isinstance(reply.body, dict) else reply.body
        body = body.encode() if isinstance(body, str) else body
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in ({"Content-Length": len(body)} | reply.headers).items():
                if value is not None:
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body[: reply.cut])

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def serving(answer):
    """`answer` makes a Reply to a request, which has path, headers and fields. See `url` and `requests`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.requests, server.url = answer, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
