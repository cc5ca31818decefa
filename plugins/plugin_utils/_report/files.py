# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The report's three files."""

from __future__ import annotations

import json
import re
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import jinja2

from ...module_utils._core.data import Json, one_line
from ...module_utils._core.files import write_atomically
from .._evidence import Evidence
from . import document, view

# An unfinished report is rewritten at most this often for each step in it, which keeps a fleet's cost linear.
SECONDS_PER_STEP = 0.02
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")


@dataclass(frozen=True)
class Target:
    folder: str
    title: str
    check_mode: bool


def write(evidence: Evidence, target: Target, *, finished: bool) -> tuple[str, dict[str, str]]:
    """The verdict, and the path of each file."""
    write_atomically(evidence.folder / "target.json", json.dumps({**asdict(target), "finished": finished}))
    report = document.build(evidence.steps(), title=target.title, check_mode=target.check_mode, finished=finished)
    folder = Path(target.folder)
    folder.mkdir(parents=True, exist_ok=True)
    paths = {}
    for kind, text in render(report).items():
        write_atomically(folder / f"report.{kind}", text)
        paths[kind] = str(folder / f"report.{kind}")
    return report["verdict"], paths


def refresh(evidence: Evidence) -> None:
    """Bring an unfinished report up to date, if this run has begun one. The final write reports any trouble."""
    with suppress(OSError):
        path = evidence.folder / "target.json"
        stored = json.loads(path.read_bytes())
        due = time.time() - path.stat().st_mtime >= SECONDS_PER_STEP * (len(evidence.files()) - 10)
        if not stored.pop("finished") and due:
            write(evidence, Target(**stored), finished=False)


def render(report: Json) -> dict[str, str]:
    arranged = view.arrange(report)
    return {
        "html": _template("report.html.j2", autoescape=True).render(arranged),
        "md": _template("report.md.j2", finalize=_markdown_text).render(arranged),
        "json": json.dumps(report, indent=2) + "\n",
    }


def _template(name: str, **options: Any) -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    return jinja2.Environment(loader=loader, trim_blocks=True, lstrip_blocks=True, **options).get_template(name)


def _markdown_text(value: Any) -> str:
    return _MARKDOWN_SYNTAX.sub(lambda match: f"\\{match[0]}", one_line(str(value)))
