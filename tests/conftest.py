import ipaddress
import re
import signal
import socket

import pytest
from hypothesis import settings

from sandbox.context import upstream_data

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, and the programs that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


# The tests that one process runs, by their files and their molecule scenarios.
# Areas that have the same word before the slash need the same clusters.
AREAS = {
    "package": r"package|bundle|no_playbook_shows",
    "all clusters": r"all_four|example_inventory|discovered_fleet|an_audit_needs|grown_or_is_elsewhere",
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
# Parallel workers take these last, so that all of them finish at about the same time.
_SHORT = ("aro/fleet", "aro/aap", "upgrade/fleet", "on premises/drain", "rosa/access", "aro/own runbook", "hub")
# The files whose tests lie in several areas, and are told apart by their names.
_SPREAD = ("test_adopt", "test_molecule", "test_pool_contract", "test_upgrade_contract", "test_faults", "test_secrets")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    def area(item):
        subject = item.name if item.path.stem in _SPREAD else item.path.stem
        if re.search(AREAS["all clusters"], item.name):
            subject = item.name
        return next(name for name, pattern in AREAS.items() if re.search(pattern, subject))

    order = list(AREAS)
    if hasattr(config, "workerinput"):
        order = [*(name for name in AREAS if name not in _SHORT), *_SHORT]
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
