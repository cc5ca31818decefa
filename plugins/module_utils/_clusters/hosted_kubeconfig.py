# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The admin kubeconfig of a HyperShift cluster, which its management cluster keeps in a Secret."""

from __future__ import annotations

import json
from pathlib import Path

from .._clients.kube import SERVICES
from .._clients.kube_tunnel import API_SERVICE, TunnelOptions
from .._clients.management import Hosted
from .._core.checks import Check, Rule
from .._core.destination import writable
from .._core.dicts import Json, dig
from .._core.input_files import parse
from .._core.plan import LATER, Change, Kind, Plan
from .._core.run import Run
from .._providers.hypershift.wire import read_cluster
from . import kubeconfig_file as file

KUBECONFIG_PUBLISHED = Rule("kubeconfig_published", "The management cluster has published the admin kubeconfig.")


def plan_hosted_kubeconfig(run: Run, hosted: Hosted, dest: Path | None) -> Plan:
    if dest is None:
        return _plan_in_memory(run, hosted)
    stored = file.read(dest, str(hosted))
    checks, result = [file.ownership(dest, stored)], {"dest": str(dest), "server": None, "expires_at": None}
    document = None
    if run.already_planned(Change("create", Kind.HOSTED_CLUSTER, str(hosted), None, None)):
        checks.append(KUBECONFIG_PUBLISHED.deferred("An earlier step makes the cluster."))
    elif text := hosted.admin_kubeconfig(cluster := hosted.read()):
        document = _addressed(run, hosted, cluster, parse(text, "The admin kubeconfig"))
        result |= {
            "server": document["clusters"][0]["cluster"]["server"],
            "expires_at": file.certificate_expiry(document),
        }
        if all(dig(stored.document, key) == document[key] for key in ("clusters", "users")):
            return file.keep(run, dest, checks, result)
    else:
        checks.append(_unpublished(run, hosted))

    before = {"expires_at": stored.expires_at} if dest.exists() else None
    after = {"cluster": hosted.name, "mode": "0600", "server": result["server"] or LATER}
    change = Change("update" if before else "create", Kind.KUBECONFIG, str(dest), before, after)

    def apply() -> Json:
        if document:
            file.write(dest, document, str(hosted), result["expires_at"])
            run.record_change(change)
        return result

    return Plan([*checks, writable(dest)], [change], result, apply)


def _plan_in_memory(run: Run, hosted: Hosted) -> Plan:
    result: Json = {"dest": None, "server": None, "expires_at": None}
    if not (text := hosted.admin_kubeconfig(cluster := hosted.read())):
        return Plan([_unpublished(run, hosted)], [], result, lambda: result)
    document = _addressed(run, hosted, cluster, parse(text, "The admin kubeconfig"))
    result |= {"server": document["clusters"][0]["cluster"]["server"], "expires_at": file.certificate_expiry(document)}
    return Plan([], [], result, lambda: result | {"kubeconfig": json.dumps(document)})


def _unpublished(run: Run, hosted: Hosted) -> Check:
    """A run that resumes a creation plans no change to the cluster, but does wait for it."""
    summary = f"{hosted} has no admin kubeconfig yet."
    if run.check_mode:
        return KUBECONFIG_PUBLISHED.deferred(summary)
    return KUBECONFIG_PUBLISHED.failed(summary, "Wait until it is Available. private_link_info says what it waits for.")


def _addressed(run: Run, hosted: Hosted, cluster: Json, document: Json) -> Json:
    """As with the hypershift program, a Public cluster keeps its address."""
    if run.options(TunnelOptions)["port_forward"] and read_cluster(cluster).details["endpoint_access"] != "Public":
        service = hosted.kube.get(SERVICES.within(hosted.control_plane), API_SERVICE)
        for entry in document["clusters"]:
            entry["cluster"]["server"] = f"https://localhost:{service['spec']['ports'][0]['port'] if service else 6443}"
    return document
