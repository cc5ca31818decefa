import base64
import json
import os
import shutil
import signal
import socket
import socketserver
import sys
import threading
from contextlib import ExitStack, closing
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from preloaded import Preloaded
from sandbox.azure.arm import SUBSCRIPTION
from sandbox.azure.network import POLICIES
from sandbox.gate import relay
from sandbox.hypershift.link import WEBHOOKS
from sandbox.hypershift.management import BASE_DOMAIN, MANAGEMENT_VNET, RELEASE
from sandbox.hypershift.objects import API
from sandbox.hypershift.operator import DEPLOYMENT
from sandbox.kubernetes.api import eventually
from sandbox.onprem.vendors import VendorBmc
from sandbox.openshift.crds import CRDS
from sandbox.openshift.identity import CONFIG
from sandbox.openshift.operator import rolled_out
from sandbox.world import World

ROOT = Path(__file__).parents[2]
ANSIBLE_PLAYBOOK = Path(sys.executable).with_name("ansible-playbook")
PACE = 0.15
INFRA = "node-role.kubernetes.io/infra"


@pytest.fixture(scope="session")
def worlds(worker_id):
    """An idle control plane takes a twentieth of a core. So a world lasts only while its clusters are needed."""
    current = {}
    with ExitStack() as stack:

        def world_of(area):
            # A worker's next area is a matter of chance, and the tests that came before must not be.
            if worker_id == "master":
                area = area.partition("/")[0]
            if area not in current:
                stack.close()
                current.clear()
                current[area] = stack.enter_context(World(PACE))
            return current[area]

        yield world_of


@pytest.fixture
def world(worlds, request):
    shared_world = worlds(request.node.get_closest_marker("xdist_group").args[0])
    shared_world.reset()
    for service in shared_world.services:
        service.requests.clear()
    yield shared_world
    defects = list(shared_world.defects)
    shared_world.defects.clear()
    assert defects == []


@pytest.fixture
def aro(world):
    return world.azure


@pytest.fixture
def rosa(world):
    return world.rosa


@pytest.fixture
def hcp(rosa):
    """The cluster rosa-hcp, from within, with every workload rolled out."""
    inside = Inside(rosa)
    yield inside
    for path in reversed(inside.made):
        inside.api.delete(path, gracePeriodSeconds=0, propagationPolicy="Background")


class Inside:
    def __init__(self, rosa):
        self.rosa, self.cluster, self.platform = rosa, rosa.hcp.inside, rosa.platforms["rosa-hcp"]
        self.api, self.kubeconfig = self.cluster.api, self.cluster.admin_kubeconfig
        self.made = []
        self.platform.settle()

    def add_infra(self, zones="ab", labels=None, taints=None):
        """A Ready node in each zone. It returns their names."""
        marks = {
            "labels": {INFRA: ""} if labels is None else labels,
            "taints": [{"key": INFRA, "effect": "NoSchedule"}] if taints is None else taints,
        }
        names = []
        for zone in zones:
            name = f"own-{len(self.rosa.hcp.pools)}"
            pool = self.rosa.backend.seed_pool(self.rosa.hcp, name, 1, f"us-east-1{zone}", **marks)
            names.append(pool.groups[0].machines[0].name)
        for name in names:
            eventually(lambda name=name: "not-ready" not in str(self.api.get(f"/api/v1/nodes/{name}")["spec"]), name)
        return names

    def create(self, collection, body):
        """An object that is deleted after the test."""
        self.made.append(f"{collection}/{body['metadata']['name']}")
        return self.api.create(collection, body)

    def reader(self, name, *rules):
        """The kubeconfig of a user who may only read, each rule being API groups and resources."""
        rbac, verbs = "/apis/rbac.authorization.k8s.io/v1", ["get", "list", "watch"]
        rules = [{"apiGroups": groups, "resources": resources, "verbs": verbs} for groups, resources in rules]
        self.create(f"{rbac}/clusterroles", {"metadata": {"name": name}, "rules": rules})
        binding = {"roleRef": {"kind": "ClusterRole", "name": name}, "subjects": [{"kind": "User", "name": name}]}
        self.create(f"{rbac}/clusterrolebindings", {"metadata": {"name": name}, **binding})
        return self.cluster.kubeconfig(name)


@pytest.fixture
def private(world, module):
    yield Private(world.private, module)
    world.private.reset(force=True)


class Private:
    """The steps to the cluster private-hc, each with the options that work."""

    def __init__(self, management, module):
        self.management, self._module = management, module
        self.store, self.operator = management.store, management.operator
        self.api, self.variables = self.operator.api, management.host_variables()
        self.kubeconfig = management.cluster.admin_kubeconfig
        self.nat = f"{MANAGEMENT_VNET}/subnets/pls-nat-subnet"

    def __call__(self, name, /, **options):
        named = {} if name in ("private_link", "hypershift_operator") else {"cluster": "private-hc"}
        return self._module(name, **{"management_kubeconfig": self.kubeconfig} | named | options)

    def prepare(self, **settings):
        """The management cluster, as its administrator would have."""
        self.store.seed(self.nat, {"properties": {"addressPrefix": "10.0.9.0/24", POLICIES: "Disabled"} | settings})
        self.install()

    def install(self, group="management-rg"):
        creds = self.variables["private_link_operator"]["azure_private_creds"]
        flags = ("--private-platform=Azure", f"--azure-private-creds={creds}", f"--azure-pls-resource-group={group}")
        self.management.install_operator(self.api, *flags)
        self.settle()

    def settle(self):
        eventually(lambda: rolled_out(self.api.get(DEPLOYMENT)), "the operator's pod")

    def iam(self, **options):
        return self(
            "hosted_cluster_iam", **{"location": "eastus2", "oidc_issuer_url": self.management.issuer} | options
        )

    def infra(self, **options):
        usual = {"location": "eastus2", "base_domain": BASE_DOMAIN, "assign_identity_roles": True}
        if not options.keys() & {"workload_identities", "workload_identities_file", "state"}:
            shared = {key: options[key] for key in options.keys() & {"cluster", "infra_id", "location"}}
            usual["workload_identities"] = self.iam(**shared)["workload_identities"]
        return self("hosted_cluster_infra", **usual | options)

    def cluster(self, **options):
        usual = {
            "release_image": RELEASE,
            "pull_secret": self.variables["private_cluster_pull_secret"],
            "oidc_issuer_url": self.management.issuer,
            "sa_token_issuer_private_key_path": self.variables["private_cluster_signing_key"],
            "external_dns_domain": f"hcp.{BASE_DOMAIN}",
            "endpoint_access": "Private",
            "endpoint_access_private_nat_subnet_id": self.nat,
        }
        if not options.keys() & {"infra", "infra_json", "base_domain"}:
            usual["infra"] = self.infra()["infra"]
        return self("hosted_cluster", **usual | options)

    @property
    def live(self):
        return self.api.get(f"{API}/namespaces/clusters/hostedclusters/private-hc")

    def azure(self):
        """Every resource as it is, less the ETags."""
        with self.management.context.lock:
            return {key: {**deepcopy(each), "etag": None} for key, each in self.store.items.items()}

    def names(self, kind):
        return sorted(each["name"] for each in self.store.below("/subscriptions", kind))


@pytest.fixture
def workload_identity(private):
    """Call it to give the management cluster its pod identity webhook, and then again for an issuer."""
    group, schema = "config.openshift.io", {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    names = {"plural": "authentications", "kind": "Authentication"}
    spec = {"group": group, "scope": "Cluster", "names": names, "versions": [version]}
    private.api.create(CRDS, {"metadata": {"name": f"authentications.{group}"}, "spec": spec})
    eventually(lambda: private.api.get(f"{CONFIG}/authentications"), "the CRD")
    webhook = {
        "name": "pod-identity-webhook.azure.mutate.io",
        "objectSelector": {"matchLabels": {"azure.workload.identity/use": "true"}},
        "clientConfig": {"service": {"namespace": "default", "name": "webhook"}},
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
    }
    issuer = {
        "apiVersion": f"{group}/v1",
        "kind": "Authentication",
        "spec": {"serviceAccountIssuer": "https://a.example"},
    }
    steps = [
        (WEBHOOKS, {"metadata": {"name": "pod-identity-webhook"}, "webhooks": [webhook]}),
        (f"{CONFIG}/authentications", {"metadata": {"name": "cluster"}, **issuer}),
    ]
    yield lambda: private.api.create(*steps.pop(0))
    private.api.delete(f"{WEBHOOKS}/pod-identity-webhook")
    private.api.delete(f"{CONFIG}/authentications/cluster")


@pytest.fixture
def new_aro(world, module):
    return NewAro(world, module)


class NewAro:
    """The steps to the cluster aro-new, each with the options that work."""

    def __init__(self, world, module):
        self.world, self.store, self._module = world, world.private.store, module
        self.group = f"/subscriptions/{SUBSCRIPTION}/resourceGroups/aro-new-rg"

    def infra(self, **options):
        return self._module("aro_hcp_infra", **{"cluster": "aro-new", "location": "eastus2"} | options)

    def cluster(self, **options):
        return self._module("aro_hcp_cluster", **{"cluster": "aro-new"} | options)

    def create(self, **options):
        if "infra" not in options:
            options["infra"] = self.infra()["infra"]
        return self.cluster(**{"location": "eastus2", "version": "4.21"} | options)

    @property
    def live(self):
        return next((each for each in self.world.azure.aro.clusters if each.name == "aro-new"), None)

    def azure(self):
        """Every resource as it is, less the ETags, and the vaults that wait to be purged."""
        with self.world.context.lock:
            items = {key: {**deepcopy(each), "etag": None} for key, each in self.store.items.items()}
            return items | {name: {} for name in self.world.private.vaults.deleted}

    def names(self, kind):
        return sorted(each["name"] for each in self.store.below("/subscriptions", kind))


@pytest.fixture
def onprem(world, module):
    made = OnPremises(world.datacenter, module)
    yield made
    for path in made.made:
        made.api.delete(path)


class OnPremises:
    """Call it to run a module on the cluster onprem."""

    def __init__(self, datacenter, module):
        self.datacenter, self.host = datacenter, datacenter.host
        self.api, self.kubeconfig = datacenter.cluster.api, datacenter.cluster.admin_kubeconfig
        self.cluster, self._module, self.made = datacenter.cluster, module, []

    def __call__(self, name, /, **options):
        return self._module(name, **{"kubeconfig": self.kubeconfig} | options)

    create, reader = Inside.create, Inside.reader

    def add_worker(self, number, **labels):
        """A server that runs as a node, behind a BMC of its own. It returns the BMC, whose `entry` is the host's."""
        name, server, context = f"worker-{number}", self.datacenter.servers[number - 1], self.datacenter.context
        server.run_as(context, self.api, name)
        self.api.patch(f"/api/v1/nodes/{name}", {"metadata": {"labels": labels}})
        eventually(lambda: "taints" not in self.api.get(f"/api/v1/nodes/{name}")["spec"], name)
        bmc = VendorBmc(context, server, "cisco")
        bmc.entry = self.host(number, redfish={"address": bmc.url, "username": "admin", "password": "secret"})
        return bmc


@pytest.fixture
def writes(world):
    """Returns the writes that any server has logged since the test began, or since the last call."""
    seen = {}

    def new():
        logs = {server: server.writes() for server in (*world.services, *world.clusters.values())}
        fresh = [write for server, log in logs.items() for write in log[seen.get(server, 0) :]]
        seen.update({server: len(log) for server, log in logs.items()})
        return fresh

    new()
    return new


@pytest.fixture
def user():
    """Gives the kubeconfig of a service account that has only the named roles of examples/rbac, with its token."""

    def bind(cluster, *roles):
        rbac, name = "/apis/rbac.authorization.k8s.io/v1", "-and-".join(roles)
        for path in (ROOT / "examples" / "rbac").iterdir():
            for role in yaml.safe_load_all(path.read_bytes()):
                cluster.api.create(f"{rbac}/clusterroles", role)
        for role in roles:
            subject = {"kind": "ServiceAccount", "namespace": "default", "name": name}
            binding = {"roleRef": {"kind": "ClusterRole", "name": role}, "subjects": [subject]}
            bindings = (
                "namespaces/openshift-monitoring/rolebindings" if role == "runbook-alerts" else "clusterrolebindings"
            )
            cluster.api.create(f"{rbac}/{bindings}", {"metadata": {"name": f"{name}-{role}"}, **binding})
        return str(cluster.token_kubeconfig(name))

    return bind


@pytest.fixture
def inventory(world, environment, tmp_path):
    """Call it with each host's further variables, to use only those hosts. A new name stands beside aro-lab."""

    def use(hosts):
        groups = world.groups(with_new_host=True)
        known = {name for group in groups.values() for name in group["hosts"]}
        groups["aro_hcp"]["hosts"] |= dict.fromkeys(hosts.keys() - known, groups["aro_hcp"]["hosts"]["aro-lab"])
        for group in groups.values():
            group["hosts"] = {name: group["hosts"][name] | own for name, own in hosts.items() if name in group["hosts"]}
        (tmp_path / "hosts.yml").write_text(yaml.safe_dump(groups, sort_keys=False))
        environment["ANSIBLE_INVENTORY"] = str(tmp_path / "hosts.yml")

    return use


@pytest.fixture
def environment(world, tmp_path):
    """What commands run in. A test may edit it."""
    # By default Ansible looks for its workers' results a thousand times a second, all through every wait.
    (tmp_path / ".ansible.cfg").write_text("[defaults]\ninternal_poll_interval = 0.02\n")
    return world.environment() | {
        "HOME": str(tmp_path),
        # ansible-core 2.16 looks for an async job in the account's home, but starts it in $HOME.
        "ANSIBLE_ASYNC_DIR": str(tmp_path),
        "ANSIBLE_NOCOLOR": "1",
    }


@pytest.fixture
def proxy():
    """Its `ports` are those that it was asked to connect to, and `headers` what came with that."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            host, port = self.rfile.readline().split()[1].decode().split(":")
            while line := self.rfile.readline().strip():
                server.headers.add(line.decode().lower())
            assert host == "127.0.0.1"
            server.ports.add(int(port))
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            with socket.create_connection((host, int(port))) as backend:
                relay(self.connection, backend)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.ports, server.headers, server.daemon_threads = set(), set(), True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def pip_environment():
    """The machine's own settings for reaching the package index, which a world's environment hides."""
    return {name: os.environ.get(name, "") for name in ("HOME", "REQUESTS_CA_BUNDLE")}


@pytest.fixture(scope="session")
def python_for_modules():
    with closing(Preloaded("modules")) as python:
        yield python


@pytest.fixture(scope="session")
def python_for_playbooks():
    with closing(Preloaded("playbooks")) as python:
        yield python


@pytest.fixture
def secrets(world):
    """Gives the world's credentials that a text holds, plain or within something that is in base64."""

    def spellings(secret):
        # The three ways in which it can lie across base64's groups, less the groups that it shares.
        return [secret, *(base64.b64encode(b"." * shift + secret.encode()).decode()[4:-4] for shift in range(3))]

    return lambda text: [each for each in world.secrets() if any(spelt in text for spelt in spellings(each))]


@pytest.fixture
def module(world, environment, tmp_path, python_for_modules, secrets):
    """Runs a module in a process of its own, as Ansible does, and returns its result."""

    def run(module_name, /, *, check=False, fails=False, **arguments):
        arguments |= {"_ansible_check_mode": check, "_ansible_diff": True}
        if module_name.startswith(("nodepool", "node_trace", "cluster_kubeconfig")):
            arguments = {"provider": "aro_hcp", "cluster": "aro-lab"} | arguments
        if not module_name.endswith("_info"):
            arguments.setdefault("wait_timeout", 90)
        name = f"ansible_collections.runbook.openshift.plugins.modules.{module_name}"
        given = json.dumps({"ANSIBLE_MODULE_ARGS": arguments}, default=str)
        world.start_clusters(named_in=given)
        done = python_for_modules.run(["-m", name], environment, tmp_path, given)
        if done.returncode == -signal.SIGKILL:
            raise InterruptedError(module_name)
        output, errors = done.stdout, done.stderr
        assert "Traceback" not in output + errors, output + errors
        result = json.loads(output)
        if result.get("failed"):
            # pytest shows this if the test fails, as when it expected another failure.
            print(f"{module_name} failed: {result.get('msg')}")
        assert fails in (None, bool(result.get("failed"))), result.get("msg")
        # From 2.22 on, that is how ansible-core tells the control node what to hide.
        result.pop("_ansible_new_secrets", None)
        assert secrets(json.dumps(result) + errors) == []
        result["status"] = {check["id"]: check["status"] for check in result.get("checks", [])}
        return result

    return run


@dataclass
class Played:
    status: int
    output: str
    folder: Path
    # As it was when the run ended.
    report: dict | None

    @property
    def changes(self):
        steps = [step for cluster in self.report["clusters"] for step in cluster["steps"]]
        return [(change["action"], change["name"]) for step in steps for change in step["changes"]]

    @property
    def verdicts(self):
        return {cluster["name"]: cluster["verdict"] for cluster in self.report["clusters"]}

    def checks(self, check_id):
        """Each host's last check of that kind."""
        found = (
            (cluster, check)
            for cluster in self.report["clusters"]
            for step in cluster["steps"]
            for check in step["checks"]
        )
        return {cluster["name"]: check for cluster, check in found if check["id"] == check_id}

    def keep(self):
        """The path of a copy of report.json."""
        return shutil.copy(self.folder / "reports" / "report.json", self.folder / "plan.json")

    @property
    def changed(self):
        """Each host's count in the recap."""
        recap = [line.split() for line in self.output.rpartition("PLAY RECAP")[2].splitlines() if "changed=" in line]
        return {words[0]: int(words[3].removeprefix("changed=")) for words in recap}


@pytest.fixture
def playbook(world, environment, tmp_path, python_for_playbooks, secrets):
    """Runs the real ansible-playbook on one of our playbooks, or on a list of tasks for aro-lab."""

    def run(what, *flags, fails=False, **variables):
        if isinstance(what, list):
            (tmp_path / "play.yml").write_text(
                yaml.safe_dump([{"hosts": "aro-lab", "gather_facts": False, "tasks": what}])
            )
        name = "play.yml" if isinstance(what, list) else f"runbook.openshift.{what}"
        answers = json.dumps(variables, default=str)
        (tmp_path / "answers.json").write_text(answers)
        world.start_clusters(named_in=answers)
        command = [ANSIBLE_PLAYBOOK, name, *flags, "--extra-vars=@answers.json"]
        done = python_for_playbooks.run(command, environment, tmp_path, one_stream=True)
        # pytest shows this if the test fails. The message has only the end, which says why the run has failed.
        print(done.stdout)
        assert bool(done.returncode) == fails, done.stdout[-4000:]
        assert "Traceback" not in done.stdout, done.stdout
        assert secrets(done.stdout + "".join(path.read_text() for path in tmp_path.glob("reports/*"))) == []
        report = tmp_path / "reports" / "report.json"
        return Played(
            done.returncode, done.stdout, tmp_path, json.loads(report.read_bytes()) if report.exists() else None
        )

    return run
