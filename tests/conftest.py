import ipaddress
import signal
import socket

import pytest
from hypothesis import settings

from sandbox.context import upstream_data

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, and the programs that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    resolve = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        assert host == "localhost" or ipaddress.ip_address(host).is_loopback, f"a test tried to reach {host}"
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture
def upstream():
    return upstream_data() or pytest.skip("UPSTREAM_DATA is not set, so nothing is compared with upstream's files")
