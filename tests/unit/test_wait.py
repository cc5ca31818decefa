import pytest

from ansible_collections.runbook.openshift.plugins.module_utils._core import runner, wait
from ansible_collections.runbook.openshift.plugins.module_utils._core.errors import ApiError, RunbookError
from ansible_collections.runbook.openshift.plugins.module_utils._core.plan import Change


class Clock:
    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now = round(self.now + seconds, 3)


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(wait, "time", clock := Clock())
    return clock


def procedure(pending):
    yield from wait.until(pending)
    return "done"


def test_a_line_on_each_change_and_a_heartbeat(clock):
    said = []
    states = lambda: "0/2" if clock.now < 10 else "1/2" if clock.now < 75 else None  # noqa: E731
    wait.Waiter(said.append, 600).finish({"np": procedure(states), "idle": procedure(lambda: None)})
    assert said == ["np: 0/2, 0s", "np: 1/2, 10s", "np: 1/2, 40s", "np: 1/2, 1m10s", "np: done, 1m15s"]


def test_a_time_out_names_what_it_waited_for(clock):
    with pytest.raises(RunbookError, match="after 3m10s, still waiting for np: 1/2 nodes Ready") as caught:
        wait.Waiter(lambda _: None, 190).finish({"np": procedure(lambda: "1/2 nodes Ready")})
    assert (caught.value.code, clock.now) == ("timeout", 190)


def test_an_outage_is_waited_out_and_a_refusal_stops_only_its_own_procedure(clock):
    def outage():
        if clock.now < 5:
            raise ApiError("down", code="x", status=503)

    def refusal():
        raise ApiError("forbidden", code="x", status=403)

    said = []
    with pytest.raises(ApiError, match="forbidden"):
        wait.Waiter(said.append, 60).finish({"a": procedure(refusal), "b": procedure(outage)})
    assert said == ["b: state unknown (down.), 0s", "b: done, 5s"]


def test_polls_slow_down(clock):
    times = []
    read = wait.Polled(lambda: times.append(clock.now))
    while clock.now < 1200:
        read()
        clock.sleep(0.5)
    assert (times[1] - times[0], times[-1] - times[-2]) == (1, 15)


def test_changes_that_were_made_side_by_side_are_returned_in_the_plans_order():
    first, second, unplanned = (Change("create", "pool", name, None, {}) for name in "abc")
    assert runner._in_order([unplanned, second, first], [first, second]) == [first, second, unplanned]
