"""A model hub on loopback, whose line can be made to drop."""

import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from memeveil.files import checksum
from memeveil.models.manifest import HubFile

REVISION = "1" * 40


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.sent = {}, 0
        self.takes_ranges = True
        # Each answer is cut after so many bytes, and none is given once so many have been sent in all.
        self.drops_after = self.dies_after = 2**40
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def publish(self, path: Path):
        self.files[path.name] = path.read_bytes()
        return HubFile(path.name, checksum(path), "a/b", REVISION)

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self._begin()

    def do_GET(self):
        hub = self.server
        body = self._begin()[: max(0, min(hub.drops_after, hub.dies_after - hub.sent))]
        hub.sent += len(body)
        with suppress(ConnectionError):
            self.wfile.write(body)

    def _begin(self):
        body, status = self.server.files[self.path.split("/")[-1]], 200
        if self.server.takes_ranges and (
            span := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or "")
        ):
            body = body[int(span[1]) : int(span[2] or len(body)) + 1]
            status = 206 if body else 416
        self.send_response(status)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        return body

    def log_message(self, *_):
        pass
