PYTHON ?= python3
export PYTHON

COLLECTIONS := $(shell $(PYTHON) tools/environment.py path)
IN_VENV = ANSIBLE_COLLECTIONS_PATH="$(COLLECTIONS)" PYTHONPATH="$(COLLECTIONS)" PATH="$(CURDIR)/$(1)/bin:$$PATH"
# A test waits for most of its time, so two cores serve six.
WORKERS := 6
PARALLEL := --numprocesses $(WORKERS) --dist loadgroup --no-loadscope-reorder --durations 10
DEV := $(call IN_VENV,.venv)
# The environment of `make test`: dev, or newest.
ON := dev

.PHONY: demo test quick unit lint sanity test-oldest test-newest test-package test-tarball test-installs faults bench docs
.PHONY: dev newest oldest release

demo: ## Run the lab against the sandbox
	tests/sandbox/run --start-clusters --monitoring-storage -- \
		ansible-playbook runbook.openshift.lab --limit '!aro-new' --extra-vars private_access_create_peering=true

test: $(ON) ## Unit, sandbox, integration and molecule tests
	$(call IN_VENV,$(patsubst %-dev,%,.venv-$(ON))) pytest $(PARALLEL) $(TESTS)

quick: lint unit ## Lint and unit tests

unit: dev
	$(DEV) pytest tests/unit

lint: dev
	$(DEV) ruff check .
	$(DEV) ruff format --check .
	$(DEV) MYPYPATH="$(COLLECTIONS):tests" mypy -p ansible_collections.runbook.openshift.plugins -p sandbox -p benchmarks -p tools
	$(DEV) ansible-lint --offline

sanity: dev ## The tests of ansible-test sanity that need no download
	$(DEV) python tools/sanity.py

test-oldest: oldest ## The tests marked `oldest`, on ansible-core 2.16 and the SDKs that azure.azcollection pins
	$(call IN_VENV,.venv-oldest) pytest --durations 5 -m oldest $(TESTS)

test-newest: ## `test`, on the newest Python, ansible-core and libraries
	$(MAKE) test ON=newest

test-package: test-tarball test-installs ## Both of the following

test-tarball: dev release ## Build the tarball, and check it as Galaxy would
	$(DEV) pytest tests/integration/test_package.py -m package -k tarball_is_small

test-installs: dev ## Run the lab from each kind of install
	$(DEV) pytest --durations 5 -m package -k 'not tarball_is_small' tests/integration

faults: dev ## Kill every workflow at every write, run it on a bad network, and look for its secrets
	$(DEV) FAULTS=$${FAULTS:-all} pytest $(PARALLEL) -m '' tests/integration/test_faults.py tests/integration/test_secrets.py $(TESTS)

bench: ## Time and memory beside peers. docs/performance.md has the values of ONLY
	@$(PYTHON) tools/environment.py bench
	$(call IN_VENV,.venv-bench) PYTHONPATH="$(COLLECTIONS):tests" python -m benchmarks $(ONLY)

docs: dev ## Write docs/reference and aap/ from the source
	$(DEV) python -m tools.aap
	$(DEV) python tools/reference.py
	$(DEV) python -m tools.interface

dev release:
	@$(PYTHON) tools/environment.py $@

newest oldest: dev
	@"$$(.venv/bin/python -P tests/sandbox/binaries.py --python $@)" tools/environment.py $@
