# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Resource Manager's registry of resource providers. A new subscription has registered almost none."""

from __future__ import annotations

import math
import re

from flask import Response, request

from ..web import reply
from .arm import Arm, ArmError

SECONDS_TO_REGISTER = 5
_ARO = "microsoft.redhatopenshift"


class Providers:
    def __init__(self, arm: Arm) -> None:
        self._context = arm.context
        # From when on each is registered. One that is not here always was.
        self._from: dict[str, float] = {}
        arm.route("GET", "/providers/{}", self._read)
        arm.route("POST", "/providers/{}/register", self._register)
        arm.gates.append(self._gate)

    def reset(self) -> None:
        self._from.clear()

    def unregister(self, *namespaces: str) -> None:
        self._from |= dict.fromkeys(map(str.lower, namespaces), math.inf)

    def state(self, namespace: str) -> str:
        due = self._from.get(namespace.lower(), 0)
        if due == math.inf:
            return "NotRegistered"
        return "Registered" if due <= self._context.now() else "Registering"

    def _read(self, namespace: str) -> Response:
        aro = {"resourceType": "hcpOpenShiftClusters", "locations": ["East US 2", "UK South", "West Europe"]}
        kinds = [aro] if namespace.lower() == _ARO else []
        return reply({"namespace": namespace, "registrationState": self.state(namespace), "resourceTypes": kinds})

    def _register(self, namespace: str) -> Response:
        if self.state(namespace) == "NotRegistered":
            self._from[namespace.lower()] = self._context.now() + SECONDS_TO_REGISTER
        return self._read(namespace)

    def _gate(self, path: str) -> None:
        match = re.search(r"/providers/([^/]+)/(?!register$)", path)
        if match and self.state(match[1]) != "Registered" and (request.method == "PUT" or match[1].lower() == _ARO):
            message = f"The subscription is not registered to use namespace '{match[1]}'."
            raise ArmError(409, "MissingSubscriptionRegistration", message)
