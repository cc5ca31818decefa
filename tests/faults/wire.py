"""Runs in a module's process, beneath every HTTP client: it logs requests, spoils some, and kills the process."""

import io
import json
import os
import random
import re
import signal
import socket
import sys
import threading
from collections import Counter

import urllib3

_NO_WRITE = re.compile(r"/token$|/checkNameAvailability|selfsubject|dryRun=|/aws_inquiries/")
_GONE = {"kind": "Status", "status": "Failure", "reason": "Expired", "code": 410, "message": "too old resource version"}
_PAGE = b"<html><body><h1>502 Bad Gateway</h1></body></html>"


def name_of(method, url):
    """The same from one world to the next, whose nodes and pods have other names."""
    path = re.sub(r"/(nodes|pods|certificatesigningrequests|identity_providers)/[^/]+", r"/\1/*", url.partition("?")[0])
    return f"{method} {path}"


class Wire:
    """`points` are where to die: "before" or "after", a write's name, and how many of that name have gone before."""

    def __init__(self, log, points=(), applied=None, flaky=None, hurry=1):
        self._log, self._points, self._applied = log, set(map(tuple, points)), Counter(applied)
        self._random = None if flaky is None else random.Random(flaky)
        # With a point to die at, writes go one at a time, so that each has a before and an after of its own.
        self._turn = threading.RLock() if points else threading.Semaphore(1000)
        self._expired, self.hurry = set(), hurry

    def note(self, kind, *what):
        with open(self._log, "a") as file:
            file.write(json.dumps([kind, *what]) + "\n")

    def write(self, name, send):
        with self._turn:
            number = self._applied[name]
            self._die_at("before", name, number)
            result = send()
            self._applied[name] += 1
            self.note("write", name)
            self._die_at("after", name, number)
            return result

    def _die_at(self, *point):
        if point in self._points:
            self.note("killed", *point)
            os.kill(os.getpid(), signal.SIGKILL)

    def request(self, real, pool, connection, method, url, **options):
        def send(url=url):
            if method != "GET" and not _NO_WRITE.search(url):
                return self.write(name_of(method, url), lambda: real(pool, connection, method, url, **options))
            self.note("read", f"{method} {pool.port}{url}")
            return real(pool, connection, method, url, **options)

        def answer(fault, status, body):
            self.note("fault", fault)
            kept = {"preload_content": options.get("preload_content", True), "connection": options.get("response_conn")}
            return urllib3.HTTPResponse(io.BytesIO(body), {}, status, pool=pool, request_method=method, **kept)

        if not self._random:
            return send()
        if self._random.random() < 0.1:
            fault = self._random.choice([429, 500, 503, 502, "reset", "reset after"])
            if isinstance(fault, int):
                return answer(fault, fault, _PAGE if fault == 502 else b"{}")
            if fault == "reset after" and "watch=true" not in url:
                send().read()
            self.note("fault", fault)
            raise ConnectionResetError(104, "Connection reset by peer")
        if "watch=true" in url and self._random.random() < 0.3:
            return answer("watch 410", 200, json.dumps({"type": "ERROR", "object": _GONE}).encode() + b"\n")
        if "continue=" in url and (path := url.partition("?")[0]) not in self._expired:
            self._expired.add(path)
            return answer("page 410", 410, json.dumps(_GONE).encode())
        # Small pages, and watches that end soon.
        return send(re.sub(r"timeoutSeconds=\d+", "timeoutSeconds=2", url.replace("limit=500", "limit=10")))


def install(settings):
    wire, pool = Wire(**settings), urllib3.connectionpool.HTTPConnectionPool
    real, replace, settimeout = pool._make_request, os.replace, socket.socket.settimeout
    pool._make_request = lambda *arguments, **options: wire.request(real, *arguments, **options)
    os.replace = lambda old, new: wire.write(f"FILE {os.path.basename(new)}", lambda: replace(old, new))
    socket.socket.settimeout = lambda self, seconds: settimeout(self, seconds and seconds / wire.hurry)
    sys.addaudithook(lambda event, details: event == "subprocess.Popen" and wire.note("command", *map(str, details[1])))
    return wire
