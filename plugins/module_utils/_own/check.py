# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""A finding of a user's own."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import cast

from .._core.checks import Check, Status
from .._core.dicts import Json
from .._core.errors import InputError
from .._core.input_values import one_of
from .values import plain_mapping, sentence


def own_check(options: Json, our_ids: Collection[str]) -> Check:
    name = options["id"].strip().lower()
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,62}", name):
        raise InputError(
            f"id cannot be '{name}'", "Give at most 63 letters, digits and underscores, as in etcd_backup."
        )
    if name in our_ids:
        raise InputError(f"id cannot be {name}, which is a check of this collection", "Give a name of your own.")
    status = cast(Status, one_of("status", "pass", "warn", "unknown", "fail")(options["status"]))
    evidence = plain_mapping(options["evidence"], "evidence") or {}
    if "accepted" in evidence or "plan_digest" in evidence:
        raise InputError("evidence cannot have the keys accepted and plan_digest", "The report sets them itself.")
    objects = evidence.get("objects", [])
    if not (isinstance(objects, list) and all(isinstance(each, str) for each in objects)):
        raise InputError("evidence.objects is not a list of names", "Give a list of texts, or use another key.")
    remedy = sentence(options["remedy"], "remedy", required=False)
    return Check(name, status, sentence(options["summary"], "summary"), "" if status == "pass" else remedy, evidence)
