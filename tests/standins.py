"""Publishers and Slack, on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

HANG, DROP = "hang", "drop"


class Server:
    """`answer` gives (status, body, headers), or HANG, or DROP."""

    def __init__(self):
        outer, self.closing = self, threading.Event()

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                answer = outer.answer(urlsplit(self.path), body)
                if answer == HANG:
                    outer.closing.wait(60)
                elif answer != DROP:
                    status, content, headers = answer
                    self.send_response(status)
                    for name, value in {"Content-Length": len(content), **headers}.items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(content)

            do_POST = do_GET

            def log_message(self, *args):
                pass

        class Quiet(ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, *args):
                """Clients are killed on purpose."""

        self._server = Quiet(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class Publishers(Server):
    """`files` maps a name to its bytes, or to any other answer."""

    def __init__(self, files=()):
        self.files, self.requests = dict(files), []
        super().__init__()

    def answer(self, url, body):
        name = url.path.lstrip("/")
        self.requests.append((name, time.time()))
        found = self.files.get(name, (404, b"", {}))
        return (200, found, {}) if isinstance(found, bytes) else found


class Slack(Server):
    """A webhook at /hook/..., and the Web API at /api/.

    `faults` are used up one for each post; "lose reply" stores the post and hangs up. While
    `outage` is set, it answers everything. `channel_ids` gives the id for a channel's name,
    `joined` the same for those that the bot can list, and `on_post` is called while a post's
    sender is waiting.
    """

    def __init__(self, delay_seconds=0):
        self.delay_seconds = delay_seconds
        self.posts, self.uploads, self.faults, self.outage = [], [], [], None
        self.upload_status = 200
        self.channel_ids, self.joined, self.on_post = {}, {}, lambda: None
        super().__init__()

    @property
    def webhook(self):
        return {"SLACK_WEBHOOK_URL": f"{self.url}/hook/MARKERHOOK"}

    @property
    def bot(self):
        return {
            "SLACK_BOT_TOKEN": "xoxb-MARKERTOKEN",
            "SLACK_CHANNEL": "C0DESK",
            "SLACK_API_URL": f"{self.url}/api/",
        }

    def shown_in(self, channel="C0DESK"):
        """What a reader of the channel sees without opening a thread."""
        return [
            post
            for post in self.posts
            if self._id(post["channel"]) == channel
            and (not post.get("thread_ts") or post.get("reply_broadcast"))
        ]

    def _id(self, channel):
        return self.channel_ids.get(channel.lstrip("#"), channel)

    def answer(self, url, body):
        method = url.path.rsplit("/", 1)[-1]
        if self.outage:
            return self.outage
        if method == "users.conversations":
            return api(channels=[{"id": id, "name": name} for name, id in self.joined.items()])
        if method == "upload":
            return self.upload_status, b"OK", {}
        form = (
            json.loads(body)
            if body.startswith(b"{")
            else dict(parse_qsl(body.decode() or url.query))
        )
        if method == "chat.postMessage" or url.path.startswith("/hook"):
            return self._post(form, method == "chat.postMessage")
        if method == "conversations.history":
            return api(messages=self.shown_in(form["channel"]))
        if method == "conversations.replies":
            return api(messages=[p for p in self.posts if p.get("thread_ts") == form.get("ts")])
        if method == "files.getUploadURLExternal":
            return api(upload_url=f"{self.url}/upload", file_id="F1")
        if method == "files.completeUploadExternal":
            self.uploads.append(form)
            return api(files=[{"id": "F1"}])
        return api(user="nowcast", team="Desk")

    def _post(self, form, by_api):
        fault = self.faults.pop(0) if self.faults else None
        if fault not in (None, "lose reply"):
            return fault
        post = {**form, "ts": f"{time.time():.6f}"}
        self.posts.append(post)
        self.on_post()
        time.sleep(self.delay_seconds)
        if fault:
            return DROP
        return api(channel=self._id(form["channel"]), ts=post["ts"]) if by_api else (200, b"ok", {})


def api(status=200, headers=None, **fields):
    body = json.dumps({"ok": "error" not in fields, **fields}).encode()
    return status, body, {"Content-Type": "application/json", **(headers or {})}


def text_of(post):
    parts = [
        e for block in post.get("blocks", []) for e in block.get("elements", [block.get("text")])
    ]
    return "\n".join(part["text"] for part in parts) or post["text"]
