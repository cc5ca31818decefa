"""The fork in which a module runs, and the line that a request leaves in the trace."""

import os
import signal
import time

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import RunbookError
from ansible_collections.runbook.openshift.plugins.module_utils._core.files import process_folder
from ansible_collections.runbook.openshift.plugins.module_utils._core.mode import Mode
from ansible_collections.runbook.openshift.plugins.module_utils._core.runner import Call, execute
from ansible_collections.runbook.openshift.plugins.module_utils._core.trace import traced
from ansible_collections.runbook.openshift.plugins.plugin_utils._fork import call_in_fork

# The threads are pytest's own.
pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")


def test_a_fork_that_is_killed_is_an_error_with_its_cause():
    def work(send):
        send("progress", "begun")
        os.kill(os.getpid(), signal.SIGKILL)

    heard = []
    with pytest.raises(RunbookError, match="was killed by SIGKILL"):
        call_in_fork(work, lambda *message: heard.append(message), {})
    assert heard == [("progress", "begun")]


def test_an_exception_in_a_fork_is_not_taken_for_an_interruption():
    with pytest.raises(RunbookError, match="Unexpected FileNotFoundError"):
        call_in_fork(lambda _: os.chdir("/nonexistent"), print, {})


def test_a_fork_has_cleaned_up_by_the_time_that_its_caller_goes_on(tmp_path):
    def work(send):
        try:
            send("progress", "begun")
            time.sleep(600)
        finally:
            os.kill(os.getpid(), signal.SIGINT)
            (tmp_path / "released").touch()

    def time_out(*_):
        raise TimeoutError

    with pytest.raises(TimeoutError):
        call_in_fork(work, time_out, {})
    assert (tmp_path / "released").exists()


def run_traced(work):
    return execute(work, Call({}, {"hunter2"}, lambda *_: None, Mode.APPLY, diff=False, trace=True))


def test_the_trace_has_no_password_signature_or_secret():
    def work(_run, _mode, _result):
        with traced("GET", "https://me:word@arm.example/hunter2?api-version=2026-10-01&s=signed#part") as exchange:
            exchange.answered(202, {"x-ms-request-id": "abc\n1", "set-cookie": "session"}, retries=2)

    method, address, status, _, *details = run_traced(work)["trace"][0].split(" ")
    assert (method, status) == ("GET", "202")
    assert address == "https://arm.example/********?api-version=2026-10-01&s=*"
    assert details == ["retries=2", "id=abc", "1"]


def test_an_unexpected_error_says_how_to_get_the_trace():
    def work(_run, _mode, _result):
        with traced("PUT", "https://arm.example/"):
            raise KeyError("hunter2")

    result = run_traced(work)
    assert result["trace"][0].startswith("PUT https://arm.example/ unanswered ")
    assert "RUNBOOK_TRACE=FILE" in result["msg"]
    assert "KeyError: '********'" in result["exception"]


def test_a_fork_leaves_its_parents_private_folder():
    folder = process_folder()
    assert call_in_fork(lambda _send: str(process_folder()), print, {}) != str(folder)
    assert folder.is_dir()
