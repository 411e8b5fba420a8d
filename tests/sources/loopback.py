"""A publisher on loopback that can be late, slow, partial and rate-limited."""

import io
import zipfile
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import httpx
import pandas as pd


@dataclass(frozen=True)
class Hang:
    """Accept the request and never answer."""


@dataclass(frozen=True)
class Slow:
    """Send the body in pieces. After `pieces_sent` of them, fall silent or hang up."""

    pieces: int
    pause_seconds: float = 0
    pieces_sent: int | None = None
    hang_up: bool = False


class LoopbackPublisher:
    """Serves `handler`'s responses, once each of `faults` has met a request."""

    def __init__(self, handler):
        self.handler, self.faults, self.requests = handler, [], []
        self.closed = Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.publisher = self
        self._server.handle_error = lambda *args: None
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        publisher = self.server.publisher
        request = httpx.Request("GET", publisher.url + self.path, headers=self.headers.items())
        publisher.requests.append(request)
        fault = publisher.faults.pop(0) if publisher.faults else None
        if isinstance(fault, Hang):
            publisher.closed.wait()
            return
        response = fault if isinstance(fault, httpx.Response) else publisher.handler(request)
        self.send_response_only(response.status_code)
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self._send(response.content, fault if isinstance(fault, Slow) else Slow(1))

    def _send(self, body, slow):
        closed = self.server.publisher.closed
        for piece in range(slow.pieces):
            if piece == slow.pieces_sent:
                closed.wait(0 if slow.hang_up else None)
                return
            start, end = len(body) * piece // slow.pieces, len(body) * (piece + 1) // slow.pieces
            self.wfile.write(body[start:end])
            closed.wait(slow.pause_seconds)


@dataclass
class FredCsvStandIn:
    """FRED's keyless download: one CSV for series of one frequency, else a zip of several."""

    series: dict
    left_out: set = field(default_factory=set)
    zips_sent: int = 0

    def __call__(self, request):
        codes = request.url.params["id"].split(",")
        if not set(codes) <= self.series.keys():
            return httpx.Response(404, text="<html>Not found</html>")
        by_frequency = {}
        for code in codes:
            if code not in self.left_out:
                values = self.series[code]
                by_frequency.setdefault(values.index.freqstr, {})[code] = values
        tables = {}
        for frequency, columns in by_frequency.items():
            table = pd.DataFrame(columns).to_csv(index_label="observation_date")
            tables[f"{frequency}.csv"] = table
        if len(tables) == 1:
            return httpx.Response(200, text=table)
        self.zips_sent += 1
        return httpx.Response(200, content=zipped({"README.txt": f"{self.zips_sent}", **tables}))


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
