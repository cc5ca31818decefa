"""The stages of an upgrade, from where a cluster stands."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.runbook.openshift.plugins.module_utils._core.versions import Version
from ansible_collections.runbook.openshift.plugins.module_utils._health.updates import all_recommended
from ansible_collections.runbook.openshift.plugins.module_utils._upgrade.goal import Goal
from ansible_collections.runbook.openshift.plugins.module_utils._upgrade.path import (
    ChannelStage,
    Follower,
    Hop,
    Path,
    Start,
    plain,
)

TRAITS = {"hosted": True, "chooses_patch": False, "has_channel": False, "first_channel_group": None}
HOSTED = SimpleNamespace(**TRAITS, most_skew=lambda _: 2)
STANDALONE = SimpleNamespace(
    **TRAITS | {"hosted": False, "has_channel": True}, most_skew=lambda version: 1 if version.minor % 2 else 2
)


def start(control_plane, release, *followers, offered=(), **more):
    return Start(control_plane, release, release, offers=all_recommended(offered), followers=list(followers), **more)


def told(path):
    def word(stage):
        if isinstance(stage, ChannelStage):
            return stage.after
        return plain(stage.release) if isinstance(stage, Hop) else f"{stage.name} {plain(stage.release)}"

    return list(map(word, path.stages))


def test_pools_go_first_only_where_the_skew_needs_it():
    pools = Follower("old", "4.18.20", 3), Follower("new", "4.19.30", 2)
    begin = start(HOSTED, "4.19.30", *pools, offered=["4.20.7", "4.20.10"])
    assert told(Path(begin, Goal("4.21.5", "now"))) == ["4.20.10", "old 4.20.10", "4.21.5", "new 4.21.5", "old 4.21.5"]
    assert Path(begin, Goal("4.21.5", "later")).too_far == {"old": "4.21"}
    assert Path(begin, Goal("4.21.5", "now", pinned={"old": "4.18.20"})).too_far == {"old": "4.21"}


def test_the_named_pools_go_first_then_the_smallest_and_infra_and_empty_ones_last():
    sizes = {"empty": 0, "large": 9, "small": 2, "Named": 30}
    pools = [*(Follower(name, "4.20.1", size) for name, size in sizes.items()), Follower("infra", "4.20.1", 1, True)]
    path = Path(start(HOSTED, "4.20.8", *pools), Goal("4.20", "now", ["named"]))
    assert [stage.name for stage in path.stages] == ["Named", "small", "large", "infra", "empty"]


@pytest.mark.parametrize(
    ("release", "channel", "version", "expected"),
    [
        ("4.18.9", "eus-4.18", "4.20", ["eus-4.20", "4.19", "4.20", "worker 4.20"]),
        ("4.19.9", "fast-4.19", "4.21", ["fast-4.20", "4.20", "fast-4.21", "worker 4.20", "4.21", "worker 4.21"]),
        ("4.22.1", "stable-4.22", "5.0", ["stable-5.0", "5.0", "worker 5.0"]),
        ("4.19.9", "stable-scos-4", "4.20", ["4.20", "worker 4.20"]),
    ],
)
def test_workers_restart_as_seldom_as_the_skew_allows(release, channel, version, expected):
    begin = start(STANDALONE, release, Follower("worker", release, 3), channel=channel)
    assert told(Path(begin, Goal(version, "now"))) == expected


def test_an_approved_plan_pins_the_latest_patch():
    begin, goal = start(HOSTED, "4.20.8", offered=["4.20.9", "4.20.10", "4.21.1"]), Goal("latest_patch")
    assert told(Path(begin, goal)) == ["4.20.10"]
    assert told(Path(replace(begin, approved={"4.20": "4.20.9"}), goal)) == ["4.20.9"]
    assert told(Path(replace(begin, approved={"4.20": "4.20.8"}), goal)) == []
    assert told(Path(replace(begin, approved={}), goal)) == []


def test_a_pool_takes_the_route_that_its_service_has():
    begin = start(HOSTED, "4.20.8", Follower("a", "4.19.2", 1), route=lambda _, release: ["4.19.31", release])
    assert told(Path(begin, Goal("4.20", "now"))) == ["a 4.19.31", "a 4.20.8"]


@given(
    st.sampled_from([HOSTED, STANDALONE]),
    st.integers(14, 22),
    st.lists(st.integers(0, 1), max_size=3),
    st.sampled_from(["now", "later", None]),
)
def test_no_stage_goes_down_skips_a_minor_version_or_breaks_the_skew_unsaid(control_plane, wanted, lags, pools):
    paused = not control_plane.hosted
    minors = {f"pool-{index}": 18 - lag for index, lag in enumerate(lags)}
    followers = [Follower(name, f"4.{minor}.1", 1, paused_by_us=paused) for name, minor in minors.items()]
    path = Path(start(control_plane, "4.18.5", *followers, channel="stable-4.18"), Goal(f"4.{wanted}", pools))
    current = 18
    for stage in (each for each in path.stages if not isinstance(each, ChannelStage)):
        version = Version.of(stage.release)
        if isinstance(stage, Hop):
            assert version.minor == current + 1
            current = version.minor
            behind = {name for name, minor in minors.items() if current - minor > control_plane.most_skew(version)}
            assert behind <= path.too_far.keys()
        else:
            assert (pools, version.minor) == ("now", current)
            minors[stage.name] = current
    assert (current, path.goes_down) == (max(wanted, 18), wanted < 18)
    if pools == "now" and not path.goes_down:
        assert (path.too_far, set(minors.values()) - {current}) == ({}, set())
