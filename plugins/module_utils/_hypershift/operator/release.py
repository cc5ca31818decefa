# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Whether the operator's image fits the CRDs that the `hypershift` program brings."""

from __future__ import annotations

from ..._core.checks import Check, Rule
from ..._core.versions import Version

OPERATOR_IMAGE = Rule(
    "operator_image", "The operator's image is of the same release as the `hypershift` program.", about_caller=True
)

UNKNOWN = Version(0, 0, 0)
# OpenShift 5.0 is also called 4.23.
_FIRST_MINOR_OF_5 = 23


def release_in(text: str) -> Version:
    """Of what `hypershift version` prints, which an install also leaves in an annotation."""
    return Version.of(text.partition("Latest supported OCP: ")[2])


def rank(release: Version) -> int:
    """Equal for two versions of one minor release, and greater for a later one."""
    return release.minor + (_FIRST_MINOR_OF_5 if release.major == 5 else 0)


def matching(program: Version, image: str | None, last: Version, old_image: str | None) -> Check:
    """`last` is the release of the program that installed `old_image`. Only some tags name an image's release."""
    remedy = f"Set hypershift_image to the operator's image of OpenShift {program.series}"
    if not image:
        return OPERATOR_IMAGE.failed(
            "The program would install the image tagged latest, whatever its own release is.", f"{remedy}."
        )
    tag = _tag(image)
    if (tagged := Version.of(tag)).major in (4, 5):
        release = tagged
    elif image == old_image:
        release = last
    elif tag == "latest":
        return OPERATOR_IMAGE.warned(f"The image {image} can change to any release when a pod starts.", f"{remedy}.")
    else:
        return OPERATOR_IMAGE.passed(f"The task gives the image {image} for the CRDs of {program.series}.")
    if UNKNOWN in (release, program):
        return OPERATOR_IMAGE.unknown(
            f"Nothing shows whether the image {image} and the program are of the same release.",
            "Give a new hypershift_image. If you know that they are, put operator_image in skip_checks.",
        )
    if rank(release) != rank(program):
        return OPERATOR_IMAGE.failed(
            f"The program would install the CRDs of {program.series} for the image {image}, which is of "
            f"{release.series}. That can break every hosted cluster on this management cluster.",
            f"{remedy}, or use the program of {release.series} if that is 4.22 or later.",
        )
    return OPERATOR_IMAGE.passed(f"The image {image} and the program are both of {program.series}.")


def _tag(image: str) -> str:
    name, pinned, _ = image.rpartition("/")[2].partition("@")
    tag = name.partition(":")[2]
    if pinned:
        return "" if tag == "latest" else tag
    return tag or "latest"
