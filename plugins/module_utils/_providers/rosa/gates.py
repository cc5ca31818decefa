# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Version gates: what ROSA wants its customer to agree to before an upgrade. An agreement holds for the cluster."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from ..._clients.ocm import Ocm, Refusal
from ..._core.dicts import Json
from ..control_plane import VersionGate


@dataclass(frozen=True)
class Gates:
    """The gates before one upgrade. `rehearse` sends its policy as a dry run, whose refusal lists them."""

    ocm: Ocm
    cluster_path: str
    rehearse: Callable[[], None]
    # On Classic, a gate about STS says that the customer has upgraded the IAM policies. On HCP, AWS keeps those.
    hosted: bool = True

    def missing(self) -> list[VersionGate]:
        try:
            self.rehearse()
        except Refusal as refusal:
            gates = [entry for entry in refusal.details if entry.get("kind") == "VersionGate" and entry.get("id")]
            if not gates:
                raise
            return list(map(self._read, gates))
        return []

    def agree(self, gate: VersionGate) -> None:
        doing, path = f"agree to version gate {gate.id}", f"{self.cluster_path}/gate_agreements"
        self.ocm.create(doing, path, {"version_gate": {"id": gate.id}}, lambda: gate not in self.missing())

    def _read(self, document: Json) -> VersionGate:
        sentences = [document.get("description") or document["id"], document.get("warning_message")]
        if document.get("sts_only") and not self.hosted:
            sentences.append("Run 'rosa upgrade roles' before you agree")
        text = ". ".join(sentence.strip().rstrip(".") for sentence in sentences if sentence)
        if url := document.get("documentation_url"):
            text += f" ({url})"
        is_routine = self.hosted and bool(document.get("sts_only"))
        return VersionGate(document["id"], text, document.get("label", ""), is_routine)
