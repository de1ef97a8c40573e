"""A stand-in for GitHub and GitLab, on loopback. Its one project has one pull request, number 7.

usage: forge.py FOLDER

It writes its port to FOLDER/port, and a line for each request to FOLDER/requests. It serves the
repositories below FOLDER/git, and keeps its state in files that a test may change:

    head        the commit that the pull request is at
    comments    a JSON list of {id, author, body}
    mishaps     a JSON list of {on, status, headers, body, done}. Each answers the next request
                whose "METHOD path" matches `on`. If `done`, that is carried out all the same.
"""

import base64
import json
import os
import re
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

FOLDER = Path(sys.argv[1])
# Whose each token is. Those of apps, which a workflow's is too, cannot ask REST for that.
ACCOUNTS = {
    "secret-of-workflow": "github-actions[bot]",
    "secret-of-fork": "github-actions[bot]",
    "secret-of-app": "perf-app[bot]",
    "secret-of-user": "ada",
}
READ_ONLY = "secret-of-fork"
NOT_ALLOWED = {"message": "Resource not accessible by integration"}
GITHUB = "/api/v3/repos/team/project"
GITLAB = "/api/v4/projects/(?:5|team%2Fproject)/merge_requests/7"

Answer = tuple[int, dict[str, str], Any]


def load(name: str) -> Any:
    path = FOLDER / name
    return json.loads(path.read_text()) if path.exists() else []


def save(name: str, value: Any) -> None:
    (FOLDER / name).write_text(json.dumps(value))


class Handler(BaseHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass

    def token(self) -> str:
        kind, _, value = self.headers.get("Authorization", "").partition(" ")
        return base64.b64decode(value).decode().partition(":")[2] if kind == "Basic" else value

    def shown(self, comment: dict[str, Any]) -> dict[str, Any]:
        on_gitlab = self.path.startswith("/api/v4")
        key, name = ("author", "username") if on_gitlab else ("user", "login")
        return {"id": comment["id"], "body": comment["body"], key: {name: comment["author"]}}

    def page(self) -> Answer:
        url = urlsplit(self.path)
        query = {name: int(values[0]) for name, values in parse_qs(url.query).items()}
        size, number = min(query.get("per_page", 30), 100), query.get("page", 1)
        comments = load("comments")
        address = f"http://{self.headers['Host']}{url.path}?per_page={size}&page="
        links = [f'<{address}1>; rel="first"']
        if number * size < len(comments):
            links.append(f'<{address}{number + 1}>; rel="next"')
        chosen = comments[(number - 1) * size:number * size]
        return 200, {"Link": ", ".join(links)}, [self.shown(comment) for comment in chosen]

    def write(self, sent: bytes, number: int) -> Answer:
        if self.token() == READ_ONLY:
            return 403, {}, NOT_ALLOWED
        if self.headers["Content-Type"] != "application/json":
            return 415, {}, {"message": "Unsupported Media Type"}
        body = json.loads(sent)["body"]
        if len(body) > (1000000 if self.path.startswith("/api/v4") else 65536):
            return 422, {}, {"message": "Validation Failed"}
        comments = load("comments")
        if not number:
            comments.append({"id": 9000000001 + len(comments), "author": ACCOUNTS[self.token()]})
        comment = next(c for c in comments if c["id"] == (number or comments[-1]["id"]))
        comment["body"] = body
        save("comments", comments)
        return 200 if number else 201, {}, self.shown(comment)

    def git(self, sent: bytes) -> Answer:
        url = urlsplit(self.path)
        if self.token() == READ_ONLY and "receive-pack" in self.path:
            return 403, {}, NOT_ALLOWED
        environment = {
            **os.environ, "GIT_PROJECT_ROOT": str(FOLDER / "git"), "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "someone", "REQUEST_METHOD": self.command, "PATH_INFO": url.path,
            "QUERY_STRING": url.query, "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", "")}
        printed = subprocess.run(
            ["git", "http-backend"], input=sent, env=environment, capture_output=True).stdout
        head, _, body = printed.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return int(headers.pop("Status", "200")[:3]), headers, body

    def answer(self, sent: bytes) -> Answer:
        account = ACCOUNTS.get(self.token())
        if not account:
            return 401, {"WWW-Authenticate": "Basic"}, {"message": f"Bad token {self.token()}"}
        request = f"{self.command} {urlsplit(self.path).path}"
        if not self.path.startswith("/api/"):
            return self.git(sent)
        if request == "GET /api/v3/user" and account.endswith("[bot]"):
            return 403, {}, NOT_ALLOWED
        if re.fullmatch("GET /api/v[34]/user", request):
            return 200, {}, {"login" if "v3" in request else "username": account}
        if request == "POST /api/graphql":
            return 200, {}, {"data": {"viewer": {"login": account}}}
        if re.fullmatch(f"GET ({GITHUB}/pulls/7|{GITLAB})", request):
            head = {"sha": (FOLDER / "head").read_text().strip()}
            return 200, {}, {"head": head} if "v3" in request else head
        if re.fullmatch(f"(GET|POST) ({GITHUB}/issues/7/comments|{GITLAB}/notes)", request):
            return self.page() if self.command == "GET" else self.write(sent, 0)
        one = re.fullmatch(f"(?:PATCH {GITHUB}/issues/comments|PUT {GITLAB}/notes)/(\\d+)", request)
        return self.write(sent, int(one[1])) if one else (404, {}, {"message": "Not Found"})

    def serve(self) -> None:
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = f"{self.command} {self.path}"
        mishaps = load("mishaps")
        mishap = next((each for each in mishaps if re.search(each["on"], request)), None)
        if not mishap or mishap.get("done"):
            status, headers, body = self.answer(sent)
        if mishap:
            mishaps.remove(mishap)
            save("mishaps", mishaps)
            status, headers, body = mishap["status"], mishap.get("headers", {}), mishap.get("body")
        with open(FOLDER / "requests", "a") as log:
            print(request, status, file=log)
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(data))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_PUT = serve


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", 0), Handler)
    (FOLDER / "port").write_text(str(server.server_port))
    server.serve_forever()
