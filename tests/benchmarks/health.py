"""The health checks of a large cluster, beside the bare download of what they read."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from sandbox.world import World

from . import crowd
from .measure import Shell, medians

PODS = 10_000
# The checks read only the platform's pods. A real node has about fifteen of those, and the worst case is all.
PLATFORM_PODS = 15 * crowd.NODES


def large_cluster(world: World, _: Shell) -> Iterator[str]:
    cluster = world.clusters["onprem"]
    shell = crowd.direct_shell(world, cluster)
    crowd.stop_controllers(world, cluster)
    crowd.add_nodes(cluster.api)
    crowd.add_namespaces(cluster.api)
    crowd.add_namespaces(cluster.api, "openshift-crowd")
    crowd.add_pods(cluster.api, range(PLATFORM_PODS), "openshift-crowd")
    crowd.add_pods(cluster.api, range(PLATFORM_PODS, PODS))
    yield from _compare(shell, PLATFORM_PODS)
    for number in range(crowd.NAMESPACES):
        cluster.api.delete(f"/api/v1/namespaces/team-{number}/pods?gracePeriodSeconds=0")
    crowd.add_pods(cluster.api, range(PLATFORM_PODS, PODS), "openshift-crowd")
    yield from _compare(shell, PODS)


def _compare(shell: Shell, platform_pods: int) -> Iterator[str]:
    task = {"runbook.openshift.cluster_health_info": {"alerts": "skip"}}
    ours, start = shell.playbook("health", [task]), shell.playbook("start", [task | {"when": False}])
    trace = shell.folder / f"trace-{platform_pods}.log"
    output = shell.run(f"RUNBOOK_TRACE={trace} {ours} -v")
    judged = re.search(r"keeps crashing or is stuck \((\d+) checked\)", output)
    if not judged or int(judged[1]) < platform_pods or '"unknown"' in output:
        raise SystemExit(f"The checks did not read everything:\n{output[-3000:]}")
    download = _download(shell, trace)
    whole, idle, bare = medians(shell.seconds, (ours, start, download))
    size = (shell.folder / "download").stat().st_size / 1e6
    yield f"{crowd.NODES} nodes and {PODS} pods, {platform_pods} of them in the platform's namespaces"
    yield f"  the playbook takes {whole:.1f} s, of which {idle:.1f} s is Ansible's start"
    yield f"  the bare download of {size:.0f} MB takes {bare:.1f} s"
    yield f"  the checks take {(whole - idle) / bare:.1f} times as long (limit: 2), the playbook {whole / bare:.1f}"
    yield f"  {shell.megabytes(ours):.0f} MB of memory (limit: 200)"


def _download(shell: Shell, trace: Path) -> str:
    """One curl, which gets each list of the trace whole, over one connection."""
    kubeconfig = yaml.safe_load(Path(shell.environment["KUBECONFIG"]).read_bytes())
    entries = kubeconfig["clusters"][0]["cluster"] | kubeconfig["users"][0]["user"]
    files = {"cacert": "certificate-authority-data", "cert": "client-certificate-data", "key": "client-key-data"}
    for option, key in files.items():
        (shell.folder / option).write_bytes(base64.b64decode(entries[key]))
    urls = [re.sub(r"limit=\d+&?", "", url) for url in re.findall(r" GET (\S+)", trace.read_text())]
    lines = [f'url = "{url}"' for url in urls if "continue=" not in url]
    (shell.folder / "curl.conf").write_text("\n".join([*lines, *(f"{option} = {option}" for option in files)]))
    return "curl --silent --show-error --config curl.conf > download"
