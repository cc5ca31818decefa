"""What OCM refuses in a pool. Its server is closed, so these follow what its clients and their tests expect."""

from __future__ import annotations

import re

from .. import Json

MACHINE_TYPES = {"m5.xlarge": 4, "m5.2xlarge": 8, "m6g.xlarge": 4, "r5.xlarge": 4, "c5.2xlarge": 8}
# Not every zone has every type.
_LACKING = {"us-east-1c": {"m6g.xlarge"}}
_TAG = re.compile(r"[\w .:/=+@-]*")
_MUTABLE = {"id", "kind", "replicas", "autoscaling", "labels", "taints"}
_MUTABLE_HCP = {"auto_repair", "tuning_configs", "kubelet_configs", "node_drain_grace_period", "management_upgrade"}


class Refusal(Exception):
    def __init__(self, status: int, reason: str, details: list[Json] | None = None) -> None:
        self.status, self.reason, self.details = status, reason, details


def require(holds: object, reason: str, status: int = 400) -> None:
    if not holds:
        raise Refusal(status, reason)


def bounds(pool: Json) -> tuple[int, int]:
    scaling = {name.removesuffix("s"): value for name, value in pool.get("autoscaling", {}).items()}
    return (scaling.get("min_replica", 0), scaling["max_replica"]) if scaling else (pool.get("replicas", 0),) * 2


def check_request(body: Json, *, hosted: bool) -> None:
    require(not {"replicas", "autoscaling"} <= body.keys(), "Only one of 'replicas' and 'autoscaling' can be provided")
    names = {"min_replica", "max_replica"} if hosted else {"min_replicas", "max_replicas"}
    require(set(body.get("autoscaling", names)) == names, "Invalid 'autoscaling'")
    most = 500 if hosted else 249
    require(bounds(body)[1] <= most, f"The number of compute nodes exceeds the maximum of {most}")
    require(0 <= body.get("node_drain_grace_period", {}).get("value", 0) <= 10080, "Invalid node drain grace period")


def check_patch(body: Json, *, hosted: bool) -> None:
    check_request(body, hosted=hosted)
    for name in body.keys() - _MUTABLE - (_MUTABLE_HCP if hosted else set()):
        raise Refusal(400, f"Attribute '{name}' is not allowed")


def check_new(body: Json, *, hosted: bool) -> None:
    check_request(body, hosted=hosted)
    name, aws = body.get("id", ""), body.get("aws_node_pool", {})
    require(
        re.fullmatch(r"[a-z]([-a-z0-9]*[a-z0-9])?", name) and (len(name) <= 15 or not hosted), f"Invalid id '{name}'"
    )
    _check_aws(aws if hosted else body.get("aws", {}), hosted=hosted)
    disk = (aws.get("root_volume", {}) if hosted else body.get("root_volume", {}).get("aws", {})).get("size", 300)
    require((75 if hosted else 128) <= disk <= 16384, f"Invalid root disk size: {disk} GiB")
    require(body.keys() & {"replicas", "autoscaling"}, "One of 'replicas' and 'autoscaling' is required")


def _check_aws(aws: Json, *, hosted: bool) -> None:
    if (price := aws.get("spot_market_options", {}).get("max_price")) is not None:
        require(isinstance(price, str) == hosted, "Can't read the body: 'max_price' has the wrong type")
        require(float(price) > 0, "Spot max price must be positive")
    tags = aws.get("tags", {})
    require(len(tags) <= 25, "Invalid AWS tags: Resource has too many AWS tags")
    for key, value in tags.items():
        fits = 0 < len(key) <= 128 and len(value) <= 256 and _TAG.fullmatch(key + value)
        require(fits and not key.startswith("aws:"), f"Invalid AWS tags: '{key}'")


def machine_types(zones: list[str]) -> list[str]:
    return [name for name in MACHINE_TYPES if not any(name in _LACKING.get(zone, ()) for zone in zones)]


def check_offered(pool: Json, *, hosted: bool) -> None:
    kind = (pool["aws_node_pool"] if hosted else pool).get("instance_type")
    zones = [pool["availability_zone"]] if hosted else pool["availability_zones"]
    require(kind in machine_types(zones), f"Machine type '{kind}' is not supported")


def check_state(pools: list[Json], *, hosted: bool, multi_az: bool) -> None:
    """Of all the pools as a request would leave them."""
    require(pools or not hosted, "The last node pool can not be deleted from a cluster.")
    untainted = [bounds(pool)[0] for pool in pools if not pool.get("taints")]
    enough = sum(untainted) >= 2 if hosted else max(untainted, default=0) >= (3 if multi_az else 2)
    require(enough, "At least one machine pool able to run OCP workload is required")
    for pool in pools:
        spread = len(pool.get("availability_zones", [])) == 3
        multiples = not spread or not any(number % 3 for number in bounds(pool))
        require(multiples, "Multi AZ clusters require that the number of replicas be a multiple of 3")
        for name in pool.get("tuning_configs", []):
            require(name == "tuned-1", f"Tuning config with name '{name}' does not exist for cluster")
