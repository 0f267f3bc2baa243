"""A web server on loopback. The browsers resolve every `.test` name to it, which makes many origins."""

import itertools
import mimetypes
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PAGE_STYLE = "body{margin:0;background:#fff} img,canvas,video,iframe{border:0;vertical-align:top}"
TYPES = {"js": "text/javascript", "mjs": "text/javascript"} | {
    suffix: f"image/{suffix}" for suffix in ("webp", "avif", "jxl")
}


@dataclass
class Reply:
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    status: int = 200


def in_ranges(file):
    """A reply that can be asked for in parts, as a video's host gives."""

    def reply(headers):
        if not (wanted := re.fullmatch(r"bytes=(\d+)-(\d*)", headers.get("Range", ""))):
            return Reply(file, {"Accept-Ranges": "bytes"})
        first, last = int(wanted[1]), min(int(wanted[2] or len(file)), len(file) - 1)
        return Reply(file[first : last + 1], {"Content-Range": f"bytes {first}-{last}/{len(file)}"}, 206)

    return reply


class Web:
    def __init__(self, address="127.0.0.1"):
        self.routes, self.requests = {}, []
        self._numbers = itertools.count()
        self._server = ThreadingHTTPServer((address, 0), self._handler())
        self._server.socket.listen(256)
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def serve(self, reply, suffix="png", host="page.test", headers=None, path=None):
        """`reply` is the body, or a function from the request's headers to a Reply. Returns the address."""
        path = path or f"/file{next(self._numbers)}.{suffix}"
        kind = TYPES.get(suffix) or mimetypes.types_map[f".{suffix}"]
        usual = {"Content-Type": kind, "Cache-Control": "max-age=600"} | (headers or {})
        self.routes[path] = (reply if callable(reply) else lambda _: Reply(reply)), usual
        return f"http://{host}:{self.port}{path}"

    def page(self, body, host="page.test", headers=None):
        style = self.serve(PAGE_STYLE.encode(), "css", host)
        html = f'<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="{style}"><body>{body}'
        return self.serve(html.encode(), "html", host, headers)

    def file(self, path, host="page.test"):
        return self.serve(path.read_bytes(), path.suffix[1:], host)

    def requests_for(self, url):
        return [headers for path, headers in self.requests if url.endswith(f":{self.port}{path}")]

    def _handler(self):
        web = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                web.requests.append((self.path, self.headers))
                answer, usual = web.routes.get(self.path.split("?")[0], (lambda _: Reply(status=404), {}))
                reply = answer(self.headers)
                try:
                    self.send_response(reply.status)
                    for name, value in (usual | reply.headers | {"Content-Length": len(reply.body)}).items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(reply.body)
                except ConnectionError:
                    pass  # The browser no longer wants it.

            def log_message(self, *_):
                pass

        return Handler
