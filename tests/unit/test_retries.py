# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
import socketserver
import threading

import pytest
import urllib3

from ansible_collections.runbook.openshift.plugins.module_utils._clients.retries import retries

pytestmark = pytest.mark.oldest


@pytest.mark.parametrize(("answer", "tries"), [(b"", 4), (b"HTTP/1.1 400 This is not TLS\r\n\r\n", 1)])
def test_a_handshake_is_repeated_only_when_the_server_has_hung_up(answer, tries):
    greetings = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            greetings.append(self.request.recv(65536))
            self.request.sendall(answer)

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server, urllib3.PoolManager() as pool:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with pytest.raises(urllib3.exceptions.MaxRetryError):
            pool.request("GET", f"https://127.0.0.1:{server.server_address[1]}/", retries=retries())
        server.shutdown()
    assert len(greetings) == tries
