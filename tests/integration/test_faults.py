"""Every changing workflow, killed at its writes and on a bad network. `make faults` tries every write."""

import os

import pytest

from faults.harness import Pass
from faults.workflows import WORKFLOWS

# Each is a sample of points to die at, and the seed of a bad network.
PASSES = {
    "sample": [(3, 1)],
    "kills": [(None, None)],
    "network": [(0, 100), (0, 200)],
}
PASSES["all"] = PASSES["kills"] + PASSES["network"]
# One workflow for each kind of harm that an interruption could do. Only `make faults` runs the others.
IN_CI = ("aro_pools", "aro_kubeconfig", "new_aro", "onprem_removal", "upgrade_standalone")
CASES = [pytest.param(each, marks=() if each.__name__ in IN_CI else pytest.mark.thorough) for each in WORKFLOWS]


@pytest.mark.timeout(5400)
@pytest.mark.parametrize("workflow", CASES)
def test_the_world_ends_as_after_an_undisturbed_run(
    workflow, request, world, environment, tmp_path, secrets, record_property
):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    environment["TMPDIR"] = str(scratch)
    baseline = Pass(environment, tmp_path / "wire.log")
    workflow(request.getfixturevalue, baseline)
    assert baseline.counts["write"] > 0, "the hook saw no write, so no fault can be put in"
    assert secrets("\n".join(baseline.commands)) == []
    for sample, flaky in PASSES[os.environ.get("FAULTS") or "sample"]:
        world.reset()
        # Shorter than any wait.
        world.azure.arm.login.lifetime = world.rosa.ocm.sso.lifetime = 20 if flaky else 900
        disturbed = Pass(environment, tmp_path / "wire.log", baseline, sample, flaky)
        workflow(request.getfixturevalue, disturbed)
        assert [path for path in scratch.rglob("*") if path.is_file()] == []
        counts = disturbed.counts
        assert counts["killed"] + len(disturbed.unreached) == len(disturbed.points)
        assert counts["killed"] or not disturbed.points
        assert counts["killed"] or counts["fault"] or 0 < counts["read"] < 30
        summary = (
            f"{baseline.counts['write']} writes; killed at {counts['killed']} points, "
            f"not reached: {disturbed.unreached or 'none'}; "
            f"{counts['fault']} requests spoilt"
        )
        record_property("faults", f"{workflow.__name__}: {summary}")
