"""Serve one page on a free port, and print that port."""

import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

instance, release = sys.argv[1:]
text = (Path(__file__).parent / "releases" / f"{release}.txt").read_text()
page = f"{text.strip()}, from {instance}\n".encode()


class Handler(BaseHTTPRequestHandler):
    # Buffered, so that a server which is stopped leaves no half answer.
    wbufsize = -1

    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Length", str(len(page)))
        self.end_headers()
        self.wfile.write(page)


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
