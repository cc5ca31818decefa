# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Giving a cluster the credentials with which its nodes pull Red Hat's operators."""

from __future__ import annotations

import base64
import hashlib
import json
import time
from collections.abc import Iterable

from .._clients.kube import DAEMON_SETS, Kube
from .._clients.kube_rights import Right
from .._core.checks import Check
from .._core.dicts import Json
from .._core.plan import Change
from .._core.run import Run
from .._core.text import listing
from .._core.wait import Polled, Waiting, until
from .._kube_objects.nodes import annotations_of
from .._kube_objects.workloads import pod_spec_of, rolled_out
from .kata_pull_secret import (
    ADDITIONAL,
    DOCKER_CONFIG,
    KATA_PULL_SECRET,
    SYSTEM_SECRETS,
    docker_config,
    planned_registries,
    registry_entries,
)

# HyperShift merges the additional pull secret and the cluster's own into this, which a DaemonSet takes to the kubelets.
GLOBAL, SYNCER = "global-pull-secret", "global-pull-secret-syncer"
# On the additional pull secret: the digest of each entry that we wrote.
WRITTEN = "runbook.openshift/pull-secret"
SYNC_SECONDS = 600
_FULL_NAME = f"{SYSTEM_SECRETS.namespace}/{ADDITIONAL}"


def merge_change(run: Run, registries: Iterable[str]) -> Change | None:
    """For those that no earlier step of a plan has."""
    due = sorted(set(registries) - planned_registries(run))
    return Change("merge", "secret", _FULL_NAME, None, {"registries": due}) if due else None


class Merge:
    """The given entries go into the additional pull secret. One that somebody else wrote stays as it is."""

    def __init__(self, run: Run, kube: Kube, given: Json) -> None:
        self._run, self._kube, self._given = run, kube, given
        self._live = kube.get(SYSTEM_SECRETS, ADDITIONAL)
        due = sorted(self._due(self._live))
        self._replaced = {
            name: entry for name, entry in registry_entries(docker_config(self._live)).items() if name in due
        }
        self.change = merge_change(run, due)

    def checks(self) -> list[Check]:
        present, due = registry_entries(docker_config(self._live)), self._due(self._live)
        kept = sorted(
            name for name, entry in self._given.items() if name not in due and not _same(present[name], entry)
        )
        if not kept:
            return []
        return [
            KATA_PULL_SECRET.warned(
                f"Secret {_FULL_NAME} has somebody else's credentials for {listing(kept)}. They stay as they are.",
                "To use yours, remove that entry from the Secret. To keep theirs, remove it from your pull secret.",
            )
        ]

    def rights(self) -> list[Right]:
        write = Right("patch", SYSTEM_SECRETS, name=ADDITIONAL) if self._live else Right("create", SYSTEM_SECRETS)
        return [write, Right("get", SYSTEM_SECRETS, name=GLOBAL)] if self.change else []

    def write(self) -> None:
        if self.change:
            self._kube.converge(SYSTEM_SECRETS, ADDITIONAL, self._merged)
            self._run.record_change(self.change)

    def spread(self) -> Waiting[None]:
        """One node that is down would hold the DaemonSet for ever. So in the end the operator's own pull decides."""
        deadline = time.monotonic() + SYNC_SECONDS
        for state in until(Polled(self._pending)):
            if time.monotonic() > deadline:
                self._run.progress(f"pull secret: going on, although {state}")
                return
            yield state

    def _pending(self) -> str | None:
        # Not "equal to ours": for a registry that the cluster's own pull secret has, that one wins.
        now = registry_entries(docker_config(self._kube.get(SYSTEM_SECRETS, GLOBAL)))
        merged = all(name in now and now[name] != self._replaced.get(name) for name in self._given)
        syncer = self._kube.get(DAEMON_SETS.within(SYSTEM_SECRETS.namespace), SYNCER)
        if not (merged and syncer and any(each["name"] == GLOBAL for each in pod_spec_of(syncer).get("volumes", []))):
            return f"the cluster has not merged the pull secret into {GLOBAL} yet"
        return None if rolled_out("DaemonSet", syncer) else f"DaemonSet {SYNCER} has not reached every node yet"

    def _due(self, live: Json | None) -> Json:
        """The entries that are missing, and those of ours that the task has anew."""
        present, written = registry_entries(docker_config(live)), _written(live)
        return {
            name: entry
            for name, entry in self._given.items()
            if name not in present or (written.get(name) == _digest(present[name]) and not _same(present[name], entry))
        }

    def _merged(self, live: Json | None) -> Json | None:
        if not (due := self._due(live)):
            return live
        document = docker_config(live)
        document["auths"] = (document.get("auths") or {}) | due
        encoded = base64.b64encode(json.dumps(document).encode()).decode()
        self._run.secrets.add(encoded)
        digests = _written(live) | {name: _digest(entry) for name, entry in due.items()}
        new: Json = {"apiVersion": "v1", "kind": "Secret", "type": "kubernetes.io/dockerconfigjson"}
        secret = live or new | {"metadata": {"name": ADDITIONAL}}
        annotations = annotations_of(secret) | {WRITTEN: json.dumps({"version": 1, "entries": digests})}
        return secret | {
            "metadata": secret["metadata"] | {"annotations": annotations},
            "data": (secret.get("data") or {}) | {DOCKER_CONFIG: encoded},
        }


def _same(one: Json, other: Json) -> bool:
    """`oc create secret` and `podman login` write different keys beside `auth`."""
    return one == other or (bool(one.get("auth")) and one.get("auth") == other.get("auth"))


def _written(secret: Json | None) -> Json:
    try:
        return dict(json.loads(annotations_of(secret or {})[WRITTEN])["entries"])
    except (KeyError, TypeError, ValueError):
        return {}


def _digest(entry: Json) -> str:
    return hashlib.sha256(json.dumps(entry, sort_keys=True).encode()).hexdigest()
