"""A proxy that records the requests to a server, and fails them on demand."""

import contextlib
import http.client
import http.server
import math
import socket
import threading
import urllib.parse
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: bytes
    connection: int  # The same for requests that shared one.

    @property
    def form(self):
        return dict(urllib.parse.parse_qsl(self.body.decode()))


@dataclass
class _Fault:
    act: Callable
    path: str
    times: float
    when: Callable


class FaultProxy:
    """Stands in front of the server at `upstream`, a URL, and serves TLS if it is given an ssl.SSLContext.

    A fault applies to the requests whose path holds `path`, for `times` requests or until heal(). The fault that was
    set last wins.
    """

    def __init__(self, upstream, tls=None):
        self.requests = []
        self._upstream = urllib.parse.urlsplit(upstream).netloc
        self._tls = tls
        self._lock = threading.Lock()
        self._faults = []
        self._healed = threading.Event()
        self._sockets = []
        self._listener = None
        self.port = 0
        self._listen()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def requests_to(self, path):
        return [request for request in self.requests if path in request.path]

    def answer(self, status, body=b"", headers=None, *, path="", times=math.inf, when=None):
        """Answers by itself, the requests for which `when` is true."""
        self._add(lambda handler, _: handler.reply(status, headers or {}, body), path, times, when)

    def add_headers(self, more):
        """Puts these in the server's replies."""

        def act(handler, request):
            status, headers, body = self._forward(request)
            handler.reply(status, headers | more, body)

        self._add(act, "", math.inf)

    def hang(self, *, path="", times=math.inf):
        """Takes the request and says nothing. On heal(), it closes the connection."""
        healed = self._healed

        def act(handler, _):
            healed.wait()
            handler.close_connection = True

        self._add(act, path, times)

    def cut(self, share=0.5, *, path="", times=math.inf):
        """Closes the connection after a share of the server's reply."""
        self._add(lambda handler, request: handler.reply(*self._forward(request), share=share), path, times)

    def rewrite(self, change, *, path="", times=math.inf):
        """Passes the body of the server's reply through `change`, and ends the reply in good order."""

        def act(handler, request):
            status, headers, body = self._forward(request)
            handler.reply(status, headers, change(body))

        self._add(act, path, times)

    def refuse(self):
        """Closes the port and every connection, as a server that is down does."""
        if self._listener:
            self._listener.shutdown()
            self._listener.server_close()
            self._listener = None
        self.drop_connections()

    def drop_connections(self):
        for connection in self._sockets:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def heal(self):
        with self._lock:
            self._faults.clear()
        self._healed.set()
        self._healed = threading.Event()
        if not self._listener:
            self._listen()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._healed.set()
        self.refuse()

    def _listen(self):
        self._listener = _Listener(("127.0.0.1", self.port), _Handler)
        self._listener.proxy = self
        self.port = self._listener.server_address[1]
        threading.Thread(target=self._listener.serve_forever, args=(0.01,), daemon=True).start()

    def _add(self, act, path, times, when=None):
        with self._lock:
            self._faults.insert(0, _Fault(act, path, times, when or (lambda _: True)))

    def _accept(self, connection):
        if self._tls:
            connection = self._tls.wrap_socket(connection, server_side=True)
        with self._lock:
            self._sockets.append(connection)
            return connection, len(self._sockets)

    def _serve(self, handler, request):
        with self._lock:
            self.requests.append(request)
            due = (fault for fault in self._faults if fault.times > 0 and fault.path in request.path)
            fault = next((fault for fault in due if fault.when(request)), None)
            if fault:
                fault.times -= 1
        if fault:
            fault.act(handler, request)
        else:
            handler.reply(*self._forward(request))

    def _forward(self, request):
        with contextlib.closing(http.client.HTTPConnection(self._upstream, timeout=60)) as upstream:
            try:
                upstream.request(request.method, request.path, request.body or None, dict(request.headers))
                reply = upstream.getresponse()
                headers = {name: value for name, value in reply.getheaders() if name.lower() not in _HOP_HEADERS}
                return reply.status, headers, reply.read()
            except (OSError, http.client.HTTPException) as error:
                return 502, {}, str(error).encode()


_HOP_HEADERS = {"connection", "content-length", "transfer-encoding"}


class _Listener(http.server.ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, connection, address, listener):
        with contextlib.suppress(OSError):  # Clients give up on us, which is the point.
            connection, self._number = listener.proxy._accept(connection)
            with connection:
                super().__init__(connection, address, listener)

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.proxy._serve(self, Request(self.command, self.path, self.headers, body, self._number))

    do_POST = do_GET

    def reply(self, status, headers, body, share=1):
        self.send_response_only(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: int(len(body) * share)])
        if share < 1:
            self.close_connection = True

    def log_message(self, *_):
        pass
