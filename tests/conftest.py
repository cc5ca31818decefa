import ipaddress
import os
import re
import signal
import socket
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings

from sandbox.context import upstream_data

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, and the programs that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Dozens of servers wake each other all the time. They use a quarter less CPU time if Linux lets a running one go on,
# and may wake a sleeping one 2 ms late. Every child inherits both settings, and other systems do without them.
with suppress(AttributeError, OSError):
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    Path("/proc/self/timerslack_ns").write_text("2000000")


# The tests that one process runs, by their files and their molecule scenarios.
# Areas that have the same word before the slash need the same clusters.
AREAS = {
    "package": r"package|bundle|no_playbook_shows",
    "hub": r"test_hub|hub_account",
    "upgrade/standalone": r"test_upgrade$|left_alone.standalone|upgrade_standalone",
    "upgrade/fleet": r"test_upgrade_fleet",
    "upgrade/services": r"test_upgrade_services|left_alone.(aro|rosa)|upgrade_rosa",
    "rosa/access": r"rosa_access",
    "new aro": r"test_aro_hcp_cluster|new_aro",
    "hypershift/from nothing": r"test_oidc_issuer|test_private_from_nothing|private_surroundings",
    "captures": r"test_captures",
    "rosa/playbooks": r"test_(audit|infra_nodes|released|terminal)|scenario\[rosa",
    "rosa/modules": r"rosa|test_placement",
    "hypershift/playbooks": r"private_cluster|scenario\[hypershift",
    "hypershift/clusters": r"hosted_cluster|hypershift\]|test_node_remove_in_pools",
    "hypershift/network": r"diagnosis|private_link|hosted_infra",
    "on premises/drain": r"test_node_drain|onprem_maintenance",
    "on premises/removal": r"test_node_remove$|onprem_removal",
    "on premises/adding": r"onprem|on_premises|test_health|node_image|node_boot|node_join|add_nodes",
    "aro/pools": r"pool_changes|pool_guards|kata|aro_pools",
    "aro/lab": r"test_lab|scenario",
    "aro/aap": r"test_aap",
    "aro/own runbook": r"test_own_runbook",
    "aro/fleet": r"test_(production|fleet|inventory)",
    "aro/modules": r"",
}
# Single tests that need a cluster which the rest of their file does not, by their names.
_AWAY = {
    "all clusters": r"all_four|example_inventory|discovered_fleet|an_audit_needs|grown_or_is_elsewhere"
    r"|classic_and_standalone|audits_looks_sign_in_once|each_inventory_source",
    "upgrade/fleet": r"a_report.another cluster|standalone_cluster_is_not_hosted|default_kubeconfig_is_not_used",
    "on premises/drain": r"password_within_an_address",
}
# Parallel workers take the longest areas first, so that all of them finish at about the same time.
_LONGEST_FIRST = (
    *("package", "all clusters", "hypershift/clusters", "aro/modules", "on premises/adding", "upgrade/services"),
    *("rosa/modules", "aro/pools", "new aro", "upgrade/standalone", "on premises/removal", "hypershift/network"),
    *("rosa/playbooks", "aro/lab", "hypershift/from nothing", "hypershift/playbooks", "aro/fleet", "upgrade/fleet"),
    *("rosa/access", "aro/aap", "on premises/drain", "aro/own runbook", "hub", "captures"),
)
# The files whose tests lie in several areas, and are told apart by their names.
_SPREAD = ("test_adopt", "test_molecule", "test_pool_contract", "test_upgrade_contract", "test_faults", "test_secrets")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    def area(item):
        for name, pattern in _AWAY.items():
            if re.search(pattern, item.name):
                return name
        subject = item.name if item.path.stem in _SPREAD else item.path.stem
        return next(name for name, pattern in AREAS.items() if re.search(pattern, subject))

    order = _LONGEST_FIRST if hasattr(config, "workerinput") else ("all clusters", *AREAS)
    integration = [item for item in items if item.path.parent.name == "integration"]
    integration.sort(key=lambda item: order.index(area(item)))
    for item in integration:
        item.add_marker(pytest.mark.xdist_group(area(item)))
    items[:] = integration + [item for item in items if item not in integration]


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    resolve = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        assert host == "localhost" or ipaddress.ip_address(host).is_loopback, f"a test tried to reach {host}"
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture
def upstream():
    return upstream_data() or pytest.skip("UPSTREAM_DATA is not set, so nothing is compared with upstream's files")


def pytest_terminal_summary(terminalreporter):
    for report in terminalreporter.getreports("passed"):
        for _, counts in report.user_properties:
            terminalreporter.line(counts)
