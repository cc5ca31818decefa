# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The resource providers that a subscription has to register before it can have their resources."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from .._clients.azure_resources import Resources
from .._core.checks import Check, Rule
from .._core.dicts import Json
from .._core.jobs import Job, in_parallel
from .._core.plan import Change
from .._core.text import listing

REGISTERED = Rule("resource_providers", "Each Azure resource provider that is needed is registered, or we may do that.")
KIND = "resource provider"
_API = "api-version=2021-04-01"


def read_provider(azure: Resources, namespace: str) -> Json:
    url = f"/subscriptions/{azure.subscription}/providers/{namespace}?{_API}"
    return azure.api.fetch(f"read the resource provider {namespace}", url)[1]


def registrations(azure: Resources, namespaces: Iterable[str]) -> tuple[list[Job], list[Check]]:
    """A registration is never taken back, since other things in the subscription may come to rely on it."""
    names = list(namespaces)
    states = [each["registrationState"] for each in in_parallel(partial(read_provider, azure), names)]
    jobs, missing = [], []
    for name, state in zip(names, states, strict=True):
        registration = _Registration(azure, name)
        if state == "Registering":
            jobs.append(Job(None, partial(_Registration, azure, name), title=f"{KIND} {name}"))
        elif state != "Registered":
            jobs.append(Job(Change("register", KIND, name, None, {}), registration.begin))
            missing.append(name)
    return jobs, [REGISTERED.read(_may_register, azure, missing)] if missing else []


def _may_register(azure: Resources, names: list[str]) -> Check:
    if denied := [
        name for name in names if not azure.may(f"{name}/register/action", f"/subscriptions/{azure.subscription}")
    ]:
        return REGISTERED.failed(
            f"The subscription has not registered {listing(denied, 10)}, and the Azure identity may not do that.",
            "Ask an owner of the subscription to run 'az provider register --namespace NAME' for each.",
        )
    return REGISTERED.passed(f"The Azure identity may register {listing(names, 10)}.")


@dataclass(frozen=True)
class _Registration:
    azure: Resources
    namespace: str

    def begin(self) -> _Registration:
        url = f"/subscriptions/{self.azure.subscription}/providers/{self.namespace}/register?{_API}"
        self.azure.api.send(f"register the resource provider {self.namespace}", "POST", url)
        return self

    def finished(self) -> bool:
        return bool(read_provider(self.azure, self.namespace)["registrationState"] == "Registered")
