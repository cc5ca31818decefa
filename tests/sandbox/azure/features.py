"""Microsoft.Features: what a subscription has to register before it may use it."""

from __future__ import annotations

from flask import Response, request

from ..web import reply
from .arm import Arm, ArmError

ENCRYPTION_AT_HOST = "Microsoft.Compute/EncryptionAtHost"


class Features:
    """A new subscription has `NotRegistered`. Ours has been prepared."""

    def __init__(self, arm: Arm) -> None:
        self.reset()
        arm.route("GET", "/providers/Microsoft.Features/providers/{}/features/{}", self._read)

    def reset(self) -> None:
        self.states = {ENCRYPTION_AT_HOST: "Registered"}

    def _read(self, provider: str, feature: str) -> Response:
        name = f"{provider}/{feature}"
        if name not in self.states:
            raise ArmError(404, "FeatureNotFound", f"The feature '{feature}' could not be found.")
        kind = "Microsoft.Features/providers/features"
        return reply({"id": request.path, "name": name, "type": kind, "properties": {"state": self.states[name]}})
