"""Record the public names. The record only grows, so a test can tell when one has gone."""

from __future__ import annotations

from collections.abc import Iterator

import yaml

from tools import reference
from tools.reference import ROOT, Doc

RECORD = ROOT / "tests" / "unit" / "interface.txt"


def _entries(entries: Doc, prefix: str) -> Iterator[str]:
    for name, entry in entries.items():
        yield from (prefix + each for each in (name, *entry.get("aliases", [])))
        yield from (f"{prefix}{name}={choice}" for choice in entry.get("choices", []))
        yield from _entries(entry.get("suboptions") or entry.get("contains") or {}, f"{prefix}{name}.")


def names() -> set[str]:
    """The connection options stand once, and for each module only that it takes them."""
    found = {f"playbook {path.stem}" for path in (ROOT / "playbooks").iterdir()}
    found |= {f"check {each}" for each in reference.check_meanings()}
    connections = reference.connections()
    for title, options in connections.items():
        found.update(_entries(options, f"connection {title} "))
    for kind in reference.PLUGIN_KINDS:
        for name, plugin in reference.ansible_doc(kind).items():
            subject, options = f"{kind} {name.rpartition('.')[2]}", dict(plugin["doc"]["options"])
            for title, shared in connections.items():
                if shared.keys() <= options.keys():
                    found.add(f"{subject} connection {title}")
                    options = {key: value for key, value in options.items() if key not in shared}
            found.update(
                _entries(options, f"{subject} option "), _entries(plugin.get("return") or {}, f"{subject} returns ")
            )
    for path in ROOT.glob("roles/*/meta/argument_specs.yml"):
        found.update(
            _entries(yaml.safe_load(path.read_bytes())["argument_specs"]["main"]["options"], f"role {path.parts[-3]} ")
        )
    return found


def recorded() -> set[str]:
    return set(RECORD.read_text().splitlines()) if RECORD.exists() else set()


if __name__ == "__main__":
    RECORD.write_text("".join(f"{name}\n" for name in sorted(recorded() | names())))
