# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Calling a function in a fork of this process, which has all that we have imported and can change nothing of ours.

The items of a `loop` share one of Ansible's workers. A module that ran in the worker itself would leave its
environment, its signal handlers and the threads of its watches to the next item.
"""

from __future__ import annotations

import atexit
import gc
import json
import logging
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NoReturn

from ..module_utils._core.errors import RunbookError

# For an interrupted module to release its Lease, stop its programs and delete its keys.
GRACE_SECONDS = 20

Send = Callable[[str, Any], None]

_RETURNED, _RAISED = "returned", "raised"
_INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def call_in_fork(function: Callable[[Send], Any], receive: Send, environment: Mapping[str, str]) -> Any:
    """What `function` returns. What it sends meanwhile is given to `receive`. Both travel as JSON.

    The fork is interrupted when we stop listening, whether by an exception, such as a task's `timeout`, or by death.
    """
    messages, messages_end = os.pipe()
    lifeline_end, lifeline = os.pipe()
    child = os.fork()
    if not child:
        os.close(messages)
        os.close(lifeline)
        _live(function, environment, messages_end, lifeline_end)
    os.close(messages_end)
    os.close(lifeline_end)
    try:
        with open(messages, "rb") as pipe:
            for line in pipe:
                if not line.endswith(b"\n"):
                    break
                kind, value = json.loads(line)
                if kind == _RETURNED:
                    return value
                if kind == _RAISED:
                    raise RunbookError(
                        f"Unexpected {value} in the module's process",
                        "Please report this as a bug in runbook.openshift. Meanwhile set openshift_separate_python.",
                        code="internal",
                    )
                receive(kind, value)
    finally:
        os.close(lifeline)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    ending = f"was killed by {signal.Signals(-status).name}" if status < 0 else "was interrupted"
    raise RunbookError(
        f"The module's process {ending}",
        "What the services have accepted goes on. Check the control node's memory, and run again to resume.",
        code="interrupted",
    )


def _live(function: Callable[[Send], Any], environment: Mapping[str, str], messages: int, lifeline: int) -> NoReturn:
    """The whole life of the fork. It must never return into Ansible's code."""
    try:
        # Ansible's exit handlers remove the temporary folder of the whole run.
        atexit._clear()
        send = _sender(messages)
        try:
            _start_afresh(environment)
            threading.Thread(target=_interrupt_at_end_of, args=(lifeline,), daemon=True).start()
            value = function(send)
            _ignore_interrupts()
            send(_RETURNED, value)
        except Exception as error:
            send(_RAISED, type(error).__name__)
        finally:
            _ignore_interrupts()
            signal.alarm(GRACE_SECONDS)
            atexit._run_exitfuncs()
    finally:
        os._exit(0)


def _start_afresh(environment: Mapping[str, str]) -> None:
    """Undo what a Python of its own would not have inherited."""
    # With log_path, the SDKs would log their requests to Ansible's log.
    logging.disable()
    # The collector would copy every page that it walks.
    gc.freeze()
    gc.set_threshold(100_000)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    for number in _INTERRUPTS:
        signal.signal(number, _interrupted)
    nothing = open(os.devnull, "r+", encoding="utf-8")  # noqa: SIM115 - it lasts as long as the process
    for descriptor in (0, 1, 2):
        os.dup2(nothing.fileno(), descriptor)
    sys.stdin = sys.stdout = sys.stderr = nothing
    os.environ.update(environment)
    tempfile.tempdir = None


def _sender(descriptor: int) -> Send:
    pipe, turn = open(descriptor, "wb"), threading.Lock()  # noqa: SIM115 - it lasts as long as the process

    def send(kind: str, value: Any) -> None:
        line = json.dumps([kind, value], default=str).encode() + b"\n"
        with turn, suppress(BrokenPipeError):
            pipe.write(line)
            pipe.flush()

    return send


def _interrupt_at_end_of(lifeline: int) -> None:
    os.read(lifeline, 1)
    signal.alarm(GRACE_SECONDS)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def _interrupted(*_: object) -> NoReturn:
    _ignore_interrupts()
    signal.alarm(GRACE_SECONDS)
    raise KeyboardInterrupt


def _ignore_interrupts() -> None:
    """Ansible passes a Ctrl-C on more than once, and the second must not stop the clean-up."""
    for number in _INTERRUPTS:
        signal.signal(number, signal.SIG_IGN)
