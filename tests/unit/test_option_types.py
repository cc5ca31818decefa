"""mypy checks each read of an option against a TypedDict. Here each TypedDict is checked against its spec."""

import ast
import re
from importlib import import_module
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._core.run import Run
from ansible_collections.runbook.openshift.plugins.module_utils._nodepools.spec import SETTING_OPTIONS
from ansible_collections.runbook.openshift.plugins.module_utils._providers.settings import Settings, as_settings
from tools.reference import PACKAGE, ROOT

PLUGINS = ROOT / "plugins"
SOURCES = sorted((PLUGINS / "module_utils").rglob("*.py"))
PYTHON_TYPES = {"str": str, "path": str, "int": int, "float": float, "bool": bool, "list": list, "dict": dict}
# The functions that find a file by the name of its option.
FILE_READERS = ("given_bytes", "given_document", "given_entries", "given_mapping", "read_credentials")


def imported(path):
    return import_module(".".join([PACKAGE, *path.relative_to(PLUGINS).with_suffix("").parts]))


SPECS = {path.stem: imported(path).SPEC for path in (PLUGINS / "modules").glob("*.py")}
SHAPES = [
    value
    for source in map(imported, SOURCES)
    for name, value in vars(source).items()
    if name.endswith("Options") and is_typeddict(value) and value.__module__ == source.__name__
]


def spec_of(shape):
    """`NodeBootOptions` is for the module `node_boot`, and `HostOptions` is for `HOST_OPTIONS` in the same file."""
    name = "_".join(re.findall("[A-Z][a-z0-9]*", shape.__name__)[:-1])
    return SPECS.get(name.lower()) or getattr(import_module(shape.__module__), f"{name.upper()}_OPTIONS")


def admits(hint, option):
    """Whether every value that Ansible lets through for the option is of the type."""
    if hint in (Any, object):
        return True
    if get_origin(hint) in (Union, UnionType):
        return any(admits(member, option) for member in get_args(hint))
    if get_origin(hint) is Literal:
        return set(get_args(hint)) == set(option.get("choices", ()))
    if (get_origin(hint) or hint) is not PYTHON_TYPES.get(option["type"]):
        return False
    return option["type"] != "list" or admits(get_args(hint)[0], {"type": option["elements"]})


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.__name__)
def test_each_key_is_an_option_of_that_type(shape):
    spec = spec_of(shape)
    for name, hint in get_type_hints(shape).items():
        assert name in spec, f"there is no option {name}"
        option = spec[name]
        assert admits(hint, option), f"{name} is {option}"
        always_set = option.get("required") or "default" in option
        if shape.__total__ and not always_set:
            assert hint in (Any, object) or NoneType in get_args(hint), f"{name} may be None"


def nodes_of(path):
    return ast.walk(ast.parse(path.read_bytes()))


def test_only_the_core_looks_into_the_untyped_options():
    found = [
        f"{path.relative_to(PLUGINS)}:{node.lineno}"
        for path in SOURCES
        if path.parent.name != "_core"
        for node in nodes_of(path)
        if isinstance(node, ast.Subscript | ast.Attribute) and getattr(node.value, "attr", "") == "params"
    ]
    assert found == [], "use run.options(...)"


def test_each_file_is_asked_for_by_the_name_of_an_option():
    names = {
        argument.value
        for path in SOURCES
        for node in nodes_of(path)
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in FILE_READERS
        for argument in node.args
        if isinstance(argument, ast.Constant)
    }
    assert "ssh_key" in names
    specs = [*SPECS.values(), SPECS["node_image"]["hosts"]["options"]]
    assert names - {name for spec in specs for name in spec} == set()


def test_a_pools_settings_are_its_options():
    assert Settings.__annotations__.keys() == SETTING_OPTIONS.keys()
    with pytest.raises(KeyError, match="disk_size"):
        as_settings({"replicas": 1, "disk_size": 64})


def optional_reads(path):
    """The dict and the key of each `x.get("key")` and `"key" in x`."""
    for node in nodes_of(path):
        match node:
            case ast.Call(func=ast.Attribute(value=owner, attr="get"), args=[ast.Constant(value=key), *_]):
                yield ast.unparse(owner), key
            case ast.Compare(left=ast.Constant(value=key), ops=[ast.In() | ast.NotIn()], comparators=[owner]):
                yield ast.unparse(owner), key


def test_no_setting_is_misspelt_where_mypy_takes_any_key():
    keys = {
        key
        for path in SOURCES
        if {"_nodepools", "_providers"} & set(path.parts)
        for owner, key in optional_reads(path)
        if owner.rpartition(".")[2] in ("settings", "fields", "wanted", "before", "after")
    }
    assert "disk_size_gib" in keys
    assert keys - SETTING_OPTIONS.keys() == set()


def test_an_option_that_a_module_does_not_take_is_none():
    shape = next(shape for shape in SHAPES if shape.__name__ == "NodepoolSetOptions")
    options = Run({"owner": "shop"}, print).options(shape)
    assert options["owner"] == "shop"
    assert options["prune"] is None
    assert options["undo"] is None
