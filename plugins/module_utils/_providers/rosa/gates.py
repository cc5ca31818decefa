# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Version gates: what ROSA wants its customer to agree to before an upgrade. An agreement holds for the cluster."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..._clients.ocm import Ocm, Refusal
from ..._core.checks import Check, Rule
from ..._core.dicts import Json

VERSION_GATES = Rule("version_gates", "On ROSA, the upgrade needs no agreement, or `agree_to_version_gates` is set.")


@dataclass(frozen=True)
class Gate:
    """Its `id` is new for each minor version, and its `label` stays the same."""

    id: str
    label: str
    text: str
    sts_only: bool

    @classmethod
    def of(cls, document: Json) -> Gate:
        sentences = [document.get("description") or document["id"], document.get("warning_message")]
        text = ". ".join(sentence.strip().rstrip(".") for sentence in sentences if sentence)
        if url := document.get("documentation_url"):
            text += f" ({url})"
        return cls(document["id"], document.get("label", ""), text, bool(document.get("sts_only")))


@dataclass(frozen=True)
class Consent:
    """What the task agrees to. It is asked about each gate by itself."""

    to_all: bool

    def covers(self, gate: Gate) -> bool:
        """Red Hat's own clients agree unasked to a gate that is only about STS."""
        return self.to_all or gate.sts_only


@dataclass(frozen=True)
class Gates:
    """The gates before one upgrade. `rehearse` sends its policy as a dry run, whose refusal lists them."""

    ocm: Ocm
    cluster_path: str
    rehearse: Callable[[], None]
    consent: Consent

    def check(self, subject: str, version: str) -> Check:
        gates = self._missing()
        if refused := [gate for gate in gates if not self.consent.covers(gate)]:
            return VERSION_GATES.failed(
                f"{subject}: the upgrade to {version} needs your agreement to: {_texts(refused)}.",
                "Read it, then set agree_to_version_gates for this run only: left on, it agrees to later gates unread.",
                gates=[gate.id for gate in refused],
                labels=[gate.label for gate in refused],
            )
        if gates:
            return VERSION_GATES.passed(f"{subject}: the upgrade agrees to: {_texts(gates)}.")
        return VERSION_GATES.passed(f"{subject}: the upgrade needs no agreement.")

    def agree(self) -> None:
        for gate in filter(self.consent.covers, self._missing()):
            doing, path = f"agree to version gate {gate.id}", f"{self.cluster_path}/gate_agreements"
            self.ocm.create(doing, path, {"version_gate": {"id": gate.id}}, partial(self._agreed, gate))

    def _agreed(self, gate: Gate) -> bool:
        return gate not in self._missing()

    def _missing(self) -> list[Gate]:
        try:
            self.rehearse()
        except Refusal as refusal:
            gates = [entry for entry in refusal.details if entry.get("kind") == "VersionGate" and entry.get("id")]
            if not gates:
                raise
            return list(map(Gate.of, gates))
        return []


def _texts(gates: list[Gate]) -> str:
    return "; ".join(gate.text for gate in gates)
