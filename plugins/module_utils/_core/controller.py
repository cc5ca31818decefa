# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether ansible-playbook is still there. With pipelining, Ctrl-C does not end a module on a bastion."""

from __future__ import annotations

import select
import time
from pathlib import Path

# The action plugin touches the heartbeat file every second. Writes wait once it is this old.
_STALE_SECONDS = 3
# A slow link or a busy control node has this long to come back.
_PATIENCE_SECONDS = 60
_STDOUT = 1


def is_present(heartbeat: Path | None) -> bool:
    give_up = time.monotonic() + _PATIENCE_SECONDS
    while not _output_is_closed() and time.monotonic() < give_up:
        try:
            if heartbeat is None or _age(heartbeat) < _STALE_SECONDS:
                return True
        except FileNotFoundError:
            # Ansible removes the task's folder when it gives the task up.
            return False
        time.sleep(0.2)
    return False


def _output_is_closed() -> bool:
    """With `become` there is no heartbeat, and this is the only sign."""
    output = select.poll()
    output.register(_STDOUT, 0)
    return any(events & (select.POLLERR | select.POLLHUP) for _, events in output.poll(0))


def _age(heartbeat: Path) -> float:
    """By the file system's own clock, which on NFS is not this machine's."""
    now = heartbeat.with_name("now")
    now.touch()
    return now.stat().st_mtime - heartbeat.stat().st_mtime
