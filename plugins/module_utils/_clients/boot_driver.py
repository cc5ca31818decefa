# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What a BMC or a hypervisor must offer, so that one of its machines can be booted from an image or stopped."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol
from urllib.parse import urlsplit

from .._core.dicts import Json
from .._core.errors import InputError


@dataclass(frozen=True)
class Facts:
    """`armed` says that its next start is from the image, and so that the last one was not.

    `obstacle` is why it cannot be booted from an image, with the remedy.
    """

    title: str
    macs: list[str]
    uuids: list[str]
    powered: bool
    media: list[str]
    armed: bool = False
    obstacle: tuple[str, str] | None = None


@dataclass(frozen=True)
class Media:
    """`label` is what a copy of the image is to be called."""

    path: Path | None
    url: str | None
    label: str


class BootDriver(Protocol):
    # Whether it fetches the image itself. Otherwise we upload it.
    fetches: ClassVar[bool]

    def inspect(self) -> Facts: ...

    def identify(self) -> Facts:
        """Only its title, MACs, UUIDs and power. It counts as powered until it is wholly off."""

    def stop(self, *, force: bool) -> None:
        """Ask its system to shut down, or cut its power. `identify` shows when it is off."""

    def disks(self) -> list[str]:
        """Those that the install can erase. It is empty if the service does not show them."""

    def upload(self, media: Media) -> str:
        """Put the image where the machine can get it. It returns what `Facts.media` will show."""

    def attach(self, shown: str) -> None:
        """Make the next start, and only that, one from the image. Afterwards the machine is `armed`, or else off."""

    def start(self) -> None:
        """Power it on, or restart it, and wait until it is on."""

    def detach(self, shown: str) -> None:
        """Eject the image if it is in a drive, and delete what was uploaded."""


def disk_title(name: str, size: int | None) -> str:
    return f"{name} ({size / 10**9:.0f} GB)" if size else name


def server_url(settings: Json, method: str, port: int | None = None) -> str:
    """The scheme, host and port of an address that may have only the host."""
    if missing := [name for name in ("address", "username", "password") if not settings.get(name)]:
        raise InputError(
            f"{method} lacks {' and '.join(missing)}", "Give that in the host's entry, or in host_defaults."
        )
    address = settings["address"].strip()
    if "@" in address:
        raise InputError(f"The {method} address has a user in it", "Give that as username, and password.")
    scheme, _, rest = address.rpartition("://")
    host = rest.partition("/")[0]
    host = f"[{host}]" if host.count(":") > 1 and "[" not in host else host
    try:
        own = urlsplit(f"//{host}").port
    except ValueError:
        raise InputError(f"The {method} address cannot be '{address}'", "Give a host name or an IP address.") from None
    # As in Metal3's redfish-virtualmedia+http://.
    return f"{'http' if scheme.lower().endswith('http') else 'https'}://{host}" + (
        f":{port}" if port and not own else ""
    )


def trust(settings: Json) -> str | bool:
    return settings.get("validate_certs", True) and settings.get("ca_cert", True)  # type: ignore[no-any-return]
