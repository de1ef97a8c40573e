"""git_server.py ROOT USER:PASSWORD: serves the repositories below ROOT over HTTP on loopback, to a
client that sends that login exactly once. It prints its port."""

import base64
import http.server
import os
import subprocess
import sys


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        login = "Basic " + base64.b64encode(sys.argv[2].encode()).decode()
        if self.headers.get_all("Authorization") != [login]:
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()
            return
        path, _, query = self.path.partition("?")
        request = {
            "GIT_PROJECT_ROOT": sys.argv[1],
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "user",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        answer = subprocess.run(
            ["git", "http-backend"],
            input=body,
            env={**os.environ, **request},
            stdout=subprocess.PIPE,
            check=False,
        )
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer.stdout)

    do_POST = do_GET


server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
