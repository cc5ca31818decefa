"""Libraries are imported late, and so also by several threads at once."""

import ast
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from importlib.machinery import SourceFileLoader

from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import needs
from tools.reference import ROOT


def test_two_threads_can_enter_a_library_at_different_places(tmp_path, monkeypatch):
    (tmp_path / "library").mkdir()
    (tmp_path / "library" / "__init__.py").write_text("from .part import VALUE")
    (tmp_path / "library" / "part.py").write_text("VALUE = 1")
    monkeypatch.syspath_prepend(tmp_path)
    begun = threading.Event()

    def dawdle(_loader, spec):
        if spec.name == "library":
            begun.set()
            time.sleep(0.3)

    def load(name):
        with needs("library"):
            return import_module(name).VALUE

    monkeypatch.setattr(SourceFileLoader, "create_module", dawdle)
    with ThreadPoolExecutor(2) as pool:
        whole = pool.submit(load, "library")
        assert begun.wait(30)
        part = pool.submit(load, "library.part")
        assert (whole.result(), part.result()) == (1, 1)
    del sys.modules["library"], sys.modules["library.part"]


def test_every_late_import_is_inside_needs():
    bare = []
    for path in (ROOT / "plugins" / "module_utils").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            guards = isinstance(node, ast.With) and ast.unparse(node.items[0]).startswith("needs(")
            if not guards and not isinstance(node, ast.Module):
                imports = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.Import | ast.ImportFrom)]
                bare += [f"{path.name}:{each.lineno}" for each in imports]
    assert bare == []
