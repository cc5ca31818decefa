# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether a new pool's zones have its instance type. OCM asks AWS, through the cluster's installer role."""

from __future__ import annotations

from ..._clients.ocm import Ocm
from ..._core.checks import Check
from ..._core.dicts import Json, dig, present
from ..._core.errors import ApiError
from ..._core.text import listing
from ..rules import INSTANCE_TYPE


class InstanceTypes:
    """`aws` is that part of the cluster's document."""

    def __init__(self, ocm: Ocm, region: str, aws: Json) -> None:
        self._ocm, self._region = ocm, region
        self._role = present({key: dig(aws, "sts", key) or None for key in ("role_arn", "external_id")})
        self._offered: dict[str | None, list[str]] = {}

    def check(self, pool: str, instance_type: str, zones: list[str]) -> Check:
        """With no zones it is the region that counts. OCM checks again itself, so a failed look stops nothing."""
        if "role_arn" not in self._role:
            return _unchecked(pool, instance_type, "The cluster has no installer role, as it does not use STS.")
        try:
            offered = {zone: self._in(zone) for zone in zones} or {self._region: self._in(None)}
        except ApiError as error:
            return _unchecked(pool, instance_type, error.cause)
        lacking = [place for place, names in offered.items() if instance_type not in names]
        if not lacking:
            return INSTANCE_TYPE.passed(f"{pool}: {instance_type} is offered in {listing(offered)}.")
        family, _, size = instance_type.partition(".")
        everywhere = set.intersection(*map(set, offered.values()))
        alike = [name for name in sorted(everywhere) if name.endswith(f".{size}")]
        alike.sort(key=lambda name: name[0] != family[0])
        choices = f"Offered there, of that size: {listing(alike)}." if alike else "See 'rosa list instance-types'."
        return INSTANCE_TYPE.failed(
            f"{pool}: {instance_type} is not offered in {listing(lacking)}.", f"Give another instance_type. {choices}"
        )

    def _in(self, zone: str | None) -> list[str]:
        if zone not in self._offered:
            place = present({"region": {"id": self._region}, "availability_zones": [zone] if zone else None})
            doing, inquiry = f"list the instance types of {zone or self._region}", {"aws": {"sts": self._role}, **place}
            found = self._ocm.inquire(doing, "/aws_inquiries/machine_types", inquiry)
            self._offered[zone] = [each.get("id", "") for each in found]
        return self._offered[zone]


def _unchecked(pool: str, instance_type: str, why: str) -> Check:
    return INSTANCE_TYPE.warned(
        f"{pool}: it is not known whether its zone has {instance_type}. {why}",
        "Look it up with 'rosa list instance-types'.",
    )
