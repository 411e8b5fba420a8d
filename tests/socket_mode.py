"""Slack's side of Socket Mode, on loopback: a WebSocket, and an address for each command's answers."""

import base64
import hashlib
import json
import socket
import struct
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from itertools import count, cycle

from tests.standins import Slack, api, text_of

APP_TOKEN = "xapp-1-MARKERAPP"
HANDSHAKE_SUFFIX = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"  # From RFC 6455.
TEXT, CLOSE, PING, PONG = 0x1, 0x8, 0x9, 0xA


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.005)
    return found


@dataclass
class Exchange:
    """One envelope, and all that came back for it. Times are on the monotonic clock."""

    envelope: dict
    sent_at: float = 0
    acknowledged_at: float = 0
    answered_at: float = 0
    acknowledgements: list = field(default_factory=list)
    responses: list = field(default_factory=list)

    def acknowledgement(self):
        return wait_for(lambda: self.acknowledgements)[0]

    def message(self):
        """The answer, whether it came with the acknowledgement or later."""
        return self.acknowledgement().get("payload") or wait_for(self.answers)[0]

    def answers(self):
        return [each for each in self.responses if "answer will follow" not in each["text"]]

    def text(self):
        return text_of(self.message())


class WebSocket:
    """The server's end of one connection. While `deaf`, it answers no ping."""

    def __init__(self, connection, on_message):
        self._connection, self._on_message = connection, on_message
        self._reader, self._writing = connection.makefile("rb"), threading.Lock()
        self.deaf, self.open = False, True

    def shake_hands(self):
        headers = dict(
            line.rstrip().split(b": ", 1)
            for line in iter(lambda: self._reader.readline().strip(), b"")
            if b": " in line
        )
        digest = hashlib.sha1(headers[b"Sec-WebSocket-Key"] + HANDSHAKE_SUFFIX).digest()
        self._connection.sendall(
            b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            b"Sec-WebSocket-Accept: " + base64.b64encode(digest) + b"\r\n\r\n"
        )
        self.send({"type": "hello", "num_connections": 1})

    def listen(self):
        with suppress(OSError, struct.error):
            while True:
                kind, data = self._read_frame()
                if kind == PING and not self.deaf:
                    self.send_frame(PONG, data)
                elif kind == TEXT:
                    self._on_message(json.loads(data))
        self.open = False
        self._reader.close()
        self._connection.close()

    def send(self, message, in_pieces=False):
        self.send_frame(TEXT, json.dumps(message).encode(), in_pieces)

    def send_frame(self, kind, data, in_pieces=False):
        if len(data) < 126:
            frame = struct.pack("!BB", 0x80 | kind, len(data)) + data
        else:
            frame = struct.pack("!BBH", 0x80 | kind, 126, len(data)) + data
        with self._writing:
            if in_pieces:
                self._connection.sendall(frame[:40])
                time.sleep(0.05)
            self._connection.sendall(frame[40:] if in_pieces else frame)

    def hang_up(self):
        """End the connection with no closing frame, as a proxy does."""
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)

    def _read_frame(self):
        first, second = struct.unpack("!BB", self._reader.read(2))
        length = second & 0x7F
        if length == 126:
            (length,) = struct.unpack("!H", self._reader.read(2))
        mask, data = self._reader.read(4), self._reader.read(length)
        return first & 0x0F, bytes(byte ^ key for byte, key in zip(data, cycle(mask)))


class SocketSlack(Slack):
    """Slack with Socket Mode.

    `open_faults` are used up one for each request for an address, and `response_faults` one for
    each answer to a command.
    """

    def __init__(self):
        self.sockets, self.exchanges, self._numbers = [], {}, count(1)
        self.open_faults, self.response_faults = [], []
        self._listener = socket.create_server(("127.0.0.1", 0))
        super().__init__()
        threading.Thread(target=self._accept, daemon=True).start()

    def __exit__(self, *error):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        for each in self.sockets:
            each.hang_up()
        super().__exit__(*error)

    @property
    def app(self):
        return {**self.bot, "SLACK_APP_TOKEN": APP_TOKEN}

    def connection(self, number=1):
        """The connection of that number, once it has been made."""
        wait_for(lambda: len(self.sockets) >= number)
        return self.sockets[number - 1]

    def ask(self, text, user="ada", channel=("C0DESK", "desk"), in_pieces=False):
        id = f"envelope-{next(self._numbers)}"
        payload = {
            "command": "/nowcast",
            "text": escape(text, quote=False),
            "user_id": f"U0{user.upper()}",
            "user_name": user,
            "channel_id": channel[0],
            "channel_name": channel[1],
            "response_url": f"{self.url}/commands/MARKERRESPONSE/{id}",
        }
        envelope = {"envelope_id": id, "type": "slash_commands", "accepts_response_payload": True}
        exchange = self.exchanges[id] = Exchange({**envelope, "payload": payload})
        self.send(exchange, in_pieces)
        return exchange

    def send(self, exchange, in_pieces=False):
        self.connection()
        exchange.sent_at = time.monotonic()
        self.sockets[-1].send(exchange.envelope, in_pieces)

    def answer(self, url, body):
        if url.path.endswith("/apps.connections.open"):
            if self.open_faults:
                return self.open_faults.pop(0)
            port = self._listener.getsockname()[1]
            return api(url=f"ws://127.0.0.1:{port}/link/?ticket=MARKERTICKET")
        if not url.path.startswith("/commands/"):
            return super().answer(url, body)
        if self.response_faults:
            return self.response_faults.pop(0)
        exchange = self.exchanges[url.path.rsplit("/", 1)[-1]]
        exchange.answered_at = time.monotonic()
        exchange.responses.append(json.loads(body))
        return 200, b"ok", {}

    def _accept(self):
        with suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                opened = WebSocket(connection, self._note_acknowledgement)
                opened.shake_hands()
                self.sockets.append(opened)
                threading.Thread(target=opened.listen, daemon=True).start()

    def _note_acknowledgement(self, message):
        exchange = self.exchanges[message["envelope_id"]]
        exchange.acknowledged_at = time.monotonic()
        exchange.acknowledgements.append(message)
