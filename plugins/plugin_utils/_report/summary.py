# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The last lines of a run: its plan, its verdict, what needs attention, and where the report is."""

from __future__ import annotations

import textwrap
from collections.abc import Collection, Iterator
from pathlib import Path

from ...module_utils._core.dicts import Json
from ...module_utils._core.text import count, listing, one_line
from . import changes, terminal

MOST_FINDINGS = 5
_WIDEST = 300
# A fleet's report has the rest.
MOST_CLUSTERS = 20


def lines(arranged: Json, hosts: Collection[str], folder: Path, *, whole: bool = False) -> list[str]:
    """`arranged` is the report's view. Of a run with several plays, each tells only the changes of its own `hosts`."""
    said = list(_changes(arranged, hosts, None if whole else MOST_CLUSTERS))
    if arranged["upgrades"]:
        said += terminal.aligned(arranged["upgrades"])
    said.append(f"Verdict: {arranged['verdict']}. {arranged['headline']}.")
    attention = arranged["attention"]
    said += [f"  {each['status']:7} {each['cluster']}: {_cause(each)}" for each in attention[:MOST_FINDINGS]]
    if rest := len(attention[MOST_FINDINGS:]):
        said.append(f"  The report has {count(rest, 'more finding')}.")
    if arranged["since"]:
        said.append(arranged["since"]["sentence"])
    if arranged.get("plan_digest"):
        said.append(f"The plan's digest is {arranged['plan_digest']}, and its form to sign is {folder / 'plan.html'}")
    said.append(f"The report is in {folder / 'report.html'}")
    return list(map(one_line, said))


def _cause(finding: Json) -> str:
    """The summary of a stop names only its task."""
    if "id" in finding:
        return str(finding["summary"])
    return textwrap.shorten(f"{finding['summary']} {finding['remedy']}", _WIDEST, placeholder=" ...")


def _changes(arranged: Json, hosts: Collection[str], most: int | None) -> Iterator[str]:
    """A real run has printed each change as it was made."""
    is_plan = arranged["check_mode"]
    own = [each for each in arranged["clusters"] if each.name in hosts]
    changing = [each for each in own if each.rows]
    groups = [each for each in arranged["plans"] if any(name in hosts for name in each["names"])]
    for group in groups[:most]:
        names = listing((name for name in group["names"] if name in hosts), most or len(own))
        yield f"{'Plan' if is_plan else 'Changes'} for {names}: {changes.tally(group['rows'], planned=is_plan)}."
        if is_plan:
            yield from (f"  {row.line()}" for row in group["rows"])
            yield from (f"  ! waives {waiver}" for waiver in group["waivers"])
    if rest := sum(len(group["names"]) for group in groups[len(groups[:most]) :]):
        yield f"The report has the changes of {count(rest, 'more cluster')}."
    if is_plan and len(changing) < len(own):
        yield f"No change is planned for {count(len(own) - len(changing), 'cluster')}."
