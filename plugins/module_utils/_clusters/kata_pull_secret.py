# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether nodes can pull Kata's operator. A new ARO HCP cluster has no credentials for Red Hat's registry."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch

from .._clients.kube import INFRASTRUCTURES, SECRETS, Kube, secret_value
from .._core.checks import Check, Rule
from .._core.credential_files import read_pull_secret
from .._core.dicts import Json, dig
from .._core.errors import ApiError, InputError
from .._core.run import Run
from .kata_operator import has_operator, subscription_in

KATA_PULL_SECRET = Rule("kata_pull_secret", "The cluster has, or is given, a pull secret for Kata's operator.")

REGISTRY = "registry.redhat.io"
SYSTEM_SECRETS = SECRETS.within("kube-system")
ADDITIONAL = "additional-pull-secret"
DOCKER_CONFIG = ".dockerconfigjson"
_FROM_EARLIER_STEP = KATA_PULL_SECRET.deferred(f"The cluster will get credentials for {REGISTRY}.")


def given_entries(run: Run, option: str) -> Json:
    """The credentials in a task's pull secret, by registry."""
    entries = registry_entries(json.loads(read_pull_secret(run.params, option) or "{}"))
    for entry in entries.values():
        run.secrets.update(str(entry[key]) for key in ("auth", "password", "identitytoken") if entry.get(key))
    return entries


def pull_secret_checks(kube: Kube, given: Json, option: str) -> Iterator[Check]:
    """ROSA has Red Hat's pull secret from the start, and its customers may not read it."""
    try:
        on_azure = dig(kube.get(INFRASTRUCTURES, "cluster"), "status", "platformStatus", "type") == "Azure"
        if on_azure and not has_operator(subscription_in(kube)):
            yield _registry_check(kube, given, option)
    except ApiError as error:
        yield KATA_PULL_SECRET.unreadable(error)


def planned_registries(run: Run) -> set[str]:
    return {name for each in run.planned("secret", "merge") for name in dig(each, "after", "registries") or []}


def new_cluster_check(run: Run, given: Json, option: str) -> Check:
    """For a cluster that is only planned, and that says from which registries it will pull."""
    if _covers([*given, *planned_registries(run), *dig(run.planned_cluster, "registries")]):
        return _FROM_EARLIER_STEP
    return _missing(given, option)


def _registry_check(kube: Kube, given: Json, option: str) -> Check:
    if _covers(given):
        return KATA_PULL_SECRET.passed(f"{option} has credentials for {REGISTRY}.")
    if _covers(planned_registries(kube.run)):
        return _FROM_EARLIER_STEP
    for secrets, name in ((SYSTEM_SECRETS, ADDITIONAL), (SECRETS.within("openshift-config"), "pull-secret")):
        if _covers(registry_entries(docker_config(kube.get(secrets, name)))):
            return KATA_PULL_SECRET.passed(f"Secret {secrets.namespace}/{name} has credentials for {REGISTRY}.")
    return _missing(given, option)


def _missing(given: Json, option: str) -> Check:
    return KATA_PULL_SECRET.failed(
        f"The cluster has no pull secret for {REGISTRY}{f', nor has {option}' if given else ''}, so Kata's operator "
        "cannot be installed.",
        f"Download yours from Red Hat's Hybrid Cloud Console, and give it as {option} (in roles: kata_pull_secret). "
        "If the nodes pull from a mirror, put kata_pull_secret in skip_checks.",
    )


def docker_config(secret: Json | None) -> Json:
    try:
        document = json.loads(secret_value(secret, DOCKER_CONFIG) or "{}")
    except ValueError:
        document = None
    if not isinstance(document, dict) or not isinstance(document.get("auths") or {}, dict):
        name = f"{dig(secret, 'metadata', 'namespace')}/{dig(secret, 'metadata', 'name')}"
        raise InputError(f"The {DOCKER_CONFIG} of Secret {name} is not a pull secret in JSON", "Correct it.")
    return document


def registry_entries(document: Json) -> Json:
    """Docker leaves an entry empty when a keychain has its password."""
    return {name: entry for name, entry in (document.get("auths") or {}).items() if entry and isinstance(entry, dict)}


def _covers(entries: Iterable[str]) -> bool:
    hosts = (name.lower().removeprefix("https://").partition("/")[0] for name in entries)
    return any(fnmatch(REGISTRY, host) for host in hosts)
