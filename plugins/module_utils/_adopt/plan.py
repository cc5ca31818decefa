# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The plan behind `adopt`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TypedDict

from .._clients.kube import Kube
from .._clients.kube_tunnel import NAMING_OPTIONS, target_of
from .._clusters.access import CLUSTER_ACCESS, Access, open_access
from .._core.checks import Check, Rule
from .._core.destination import writable
from .._core.dicts import Json, present
from .._core.errors import ApiError, InputError
from .._core.files import write_atomically
from .._core.plan import Change, Plan
from .._core.run import CLUSTER_ID, Run
from .._core.text import one_line
from .._providers.base import Provider
from .._providers.registry import provider_of
from . import host_vars, pools
from .placement import placement_variables

HOST_VARS_CURRENT = Rule("host_vars_current", "A host's file of variables is absent, or says what `adopt` would write.")

_ID, _POOLS = "openshift_cluster_id", "openshift_nodepools"
_PLACEMENT = tuple(
    f"infra_nodes_{name}" for name in ("state", "create_pools", "components", "ingress_controllers", "node_selector")
)


class AdoptOptions(TypedDict):
    dest: str
    name: str
    provider: str | None


def plan_adoption(run: Run) -> Plan:
    options = run.options(AdoptOptions)
    path = host_vars.path_of(Path(options["dest"]).resolve(), options["name"].strip())
    variables, comments, checks = _describe(replace(run, shared={}), options)
    result = {"path": str(path), "variables": variables, "difference": []}
    if path.exists():
        lines = host_vars.difference(path, variables, (_ID, _POOLS, *_PLACEMENT))
        for line in lines:
            run.progress(line)
        result["difference"] = lines
        return Plan([*checks, _currency(path, lines)], [], result, lambda: result)
    change = Change("create", "host variables", str(path), None, {"variables": list(variables)})

    def apply() -> Json:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, host_vars.render(variables, comments))
        except OSError as error:
            raise InputError(f"{path} cannot be written ({error.strerror})", "Give another dest.") from None
        run.record_change(change)
        return result

    return Plan([*checks, writable(path)], [change], result, apply)


def _describe(run: Run, options: AdoptOptions) -> tuple[Json, list[str], list[Check]]:
    """The variables, the comments above them, and what was found."""
    provider = provider_of(run) if options["provider"] else None
    access = open_access(run, provider) if provider else _direct_access(run)
    variables = present({_ID: _cluster_id(run, access)})
    comments, checks = ["What this cluster had when it was adopted. Edit it to declare a change."], list(access.checks)
    if provider:
        variables[_POOLS], managers = _pools(provider)
        comments += [one_line(f"Pool {name} seems to be managed by {tool}.") for name, tool in managers.items()]
        checks.append(pools.managers_check("pool", managers))
    elif kube := access.kube:
        checks.append(
            pools.SOLE_MANAGER.read(lambda: pools.managers_check("MachineSet", pools.machine_set_managers(kube)))
        )
    if access.kube:
        placement, check = placement_variables(run)
        variables |= placement
        checks.append(check)
    else:
        comments.append("There was no access to the cluster's API, so the infra placement is not known.")
    return variables, comments, checks


def _pools(provider: Provider) -> tuple[list[Json], dict[str, str]]:
    staying = sorted((pool for pool in provider.pools() if pool.state != "deleting"), key=lambda pool: pool.name)
    managers = {pool.name: tool for pool in staying if (tool := pools.other_manager(pool))}
    return [pools.entry_of(pool, provider) for pool in staying], managers


def _direct_access(run: Run) -> Access:
    """The machine's default kubeconfig may be that of any cluster, whose ID this host must not get."""
    try:
        if not run.given_options(NAMING_OPTIONS):
            raise ApiError("This host names no cluster", "Give it a provider, or a kubeconfig.", code="no_kubeconfig")
        kube = Kube(run, target_of(run))
        kube.cluster_id()
    except ApiError as error:
        return Access([CLUSTER_ACCESS.unreadable(error)])
    return Access([], kube)


def _cluster_id(run: Run, access: Access) -> str | None:
    """Some providers know it, too."""
    if access.kube:
        return access.kube.cluster_id()
    if any(check.status == "fail" for check in access.checks):
        return None
    return next((target.id for target in list(run.targets.values()) if target.kind == CLUSTER_ID and target.id), None)


def _currency(path: Path, difference: list[str]) -> Check:
    if not difference:
        return HOST_VARS_CURRENT.passed(f"{path} describes the cluster.")
    remedy = "Edit it, or delete it and run again."
    return HOST_VARS_CURRENT.warned(
        f"{path} differs from the cluster, and was left as it is.", remedy, lines=difference
    )
