"""As much of the Hub's HTTP interface as `datasets` needs, on loopback."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

COMMIT = "a" * 40
ROUTE = re.compile(r"/(?:api/)?datasets/([^/]+/[^/]+)(?:/([\w-]+)/[^/]+/?(.*))?")


def entry(name, content):
    return {"type": "file", "path": name, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        route = ROUTE.fullmatch(unquote(urlsplit(self.path).path))
        repository, action, name = route.groups() if route else ("", "", "")
        files = self.server.repositories.get(repository)
        if repository == "team/forbidden":
            self.send(403, b"")
        elif files is None:
            self.send(404, b"", **{"X-Error-Code": "RepoNotFound"})
        elif action == "resolve" and name in files:
            self.send(200, files[name], ETag=f'"{entry(name, files[name])["oid"]}"')
        elif action == "resolve" or (action == "tree" and name):
            self.send(404, b"", **{"X-Error-Code": "EntryNotFound"})
        elif action in ("tree", "paths-info"):
            listed = [entry(*file) for file in files.items() if action == "tree" or file[0] in unquote(body)]
            self.send(200, json.dumps(listed).encode())
        else:
            self.send(200, json.dumps({"id": repository, "sha": COMMIT}).encode())

    do_GET = do_HEAD = do_POST = respond

    def send(self, status, content, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(content), "X-Repo-Commit": COMMIT, **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def mock_hub(repositories):
    """Serve {id: {file name: bytes}}, and give the address. Afterwards that port is closed."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.repositories = repositories
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
