"""Each runbook's requirements file has what its code imports, and requirements.txt is their sum."""

import ast
import re
from functools import cache

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._clients import azure_resources
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import RunbookError, needs
from tools.reference import ROOT

MODULES, UTILS = ROOT / "plugins" / "modules", ROOT / "plugins" / "module_utils"
FOR_ANY_PROVIDER = [
    "adopt",
    "audit_info",
    "boundary_info",
    "cluster_*",
    "infra_nodepools",
    "node_drain*",
    "node_trace_info",
    "nodepool*",
    "sandboxed_containers",
]
FOR_ANY_CLUSTER = ["bundle", "change", "check", "hub_access", "infra_placement*", "report", "rollout", "verdict"]
# Each runbook's modules, and the code that they import but call only for another provider.
RUNBOOKS = {
    "aro-hcp": ([*FOR_ANY_PROVIDER, "aro_hcp_*"], ["_providers/rosa", "_providers/hypershift", "_hypershift"]),
    "rosa": (
        FOR_ANY_PROVIDER,
        ["_providers/aro_hcp", "_providers/hypershift", "_hypershift", "_clients/azure_signin.py"],
    ),
    "private-cluster": (
        [*FOR_ANY_PROVIDER, "hosted_cluster*", "hypershift_operator*", "oidc_issuer", "private_link*"],
        ["_providers/aro_hcp", "_providers/rosa"],
    ),
    "add-nodes": (
        ["node_boot", "node_image", "node_join", "node_remove"],
        ["_providers/aro_hcp", "_providers/rosa", "_providers/hypershift"],
    ),
}
BROUGHT_BY = {"azure-core": "azure-identity", "certifi": "requests", "urllib3": "requests"}


def lines(name):
    return {line for line in (ROOT / name).read_text().splitlines() if not line.startswith("#")}


def packages(name):
    return {line.partition(">=")[0] for line in lines(name)}


def modules(runbook):
    return {path for name in RUNBOOKS[runbook][0] + FOR_ANY_CLUSTER for path in MODULES.glob(f"{name}.py")}


@cache
def imported_by(path):
    files = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            files |= {source.with_suffix(".py"), *(source / f"{each.name}.py" for each in node.names)}
    return {file for file in files if file.is_file()}


def needed_by(files):
    names = {name for path in files for name in re.findall(r'needs\("([^"]+)"\)', path.read_text())}
    if UTILS / "_clients" / "azure_resources.py" in files:
        names |= {f"azure-mgmt-{package.partition('.')[0]}" for package in azure_resources._CLIENTS}
    return names


def code_of(runbook):
    foreign = [UTILS / each for each in RUNBOOKS[runbook][1]]
    found, waiting = set(), modules(runbook)
    while waiting:
        path = waiting.pop()
        if not any(map(path.is_relative_to, foreign)):
            found.add(path)
            waiting |= imported_by(path) - found
    return found


def test_requirements_txt_is_the_sum_of_the_runbooks_files_with_the_same_bounds():
    parts = {f"requirements-{runbook}.txt" for runbook in RUNBOOKS}
    assert {path.name for path in ROOT.glob("requirements-*.txt")} == parts | {"requirements-boot.txt"}
    assert set().union(*map(lines, parts)) == lines("requirements.txt")
    assert len(packages("requirements.txt")) == len(lines("requirements.txt"))


def test_every_module_belongs_to_a_runbook():
    assert set().union(*map(modules, RUNBOOKS)) == set(MODULES.glob("*.py"))


@pytest.mark.parametrize("runbook", RUNBOOKS)
def test_a_runbooks_file_has_what_its_code_needs_and_no_more(runbook):
    needed = {BROUGHT_BY.get(name, name) for name in needed_by(code_of(runbook))}
    optional = packages("requirements-boot.txt")
    assert packages(f"requirements-{runbook}.txt") == {"ansible-core"} | needed - optional


@pytest.mark.parametrize("package", sorted(needed_by(set(UTILS.rglob("*.py")))))
def test_the_error_for_a_missing_library_names_the_files_that_have_it(package):
    with pytest.raises(RunbookError) as raised, needs(package):
        raise ImportError
    having = {
        path.name for path in ROOT.glob("requirements-*.txt") if BROUGHT_BY.get(package, package) in packages(path.name)
    }
    expected = {"requirements.txt"} if len(having) == len(RUNBOOKS) else having
    assert set(re.findall(r"requirements[-\w]*\.txt", raised.value.remedy)) == expected
    assert raised.value.remedy.endswith(f"-m pip install {package}")
