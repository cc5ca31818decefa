"""What the unit tests of checks use in place of a cluster."""


class FakeKube:
    """It holds lists of objects by their plural. Its user may do all but the `denied` verbs."""

    server = "https://api.example"

    def __init__(self, denied=(), **lists):
        self.denied, self.lists = denied, lists

    def items(self, resource, **_):
        return self.lists.get(resource.plural, [])

    def snapshot(self, resource, keep=dict, **_):
        return list(map(keep, self.items(resource))), "1"

    def get(self, resource, name):
        return next((each for each in self.items(resource) if each["metadata"]["name"] == name), None)

    def serves(self, resource):
        return resource.plural in self.lists

    def can_i(self, verb, *_):
        return verb not in self.denied

    def groups(self):
        return []


def named(name, **fields):
    return {"metadata": {"name": name, "namespace": "shop"}, **fields}


def outcome(check):
    return check.id, check.status


def statuses(checks):
    return {check.id: check.status for check in checks}


def holding(cls, **attributes):
    """An object as if its constructor, which asks a server, had found these."""
    made = object.__new__(cls)
    vars(made).update(attributes)
    return made
