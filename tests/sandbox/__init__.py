"""A local world to try and test the collection in: real Kubernetes control planes, and simulated clouds."""

from typing import Any

Json = dict[str, Any]
