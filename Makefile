# Each target sets up .venv first. ARGS goes to the command: make paper ARGS=tags
PYTHON ?= python3
RUN := .venv/bin/python -m

.PHONY: demo paper test lint bench stress pins python-version

demo: .venv/run.installed
	$(RUN) tagsvm study $(ARGS) --demo

paper: .venv/run.installed
	$(RUN) tagsvm study $(ARGS)

test: .venv/dev.installed
	$(RUN) pytest --numprocesses auto --maxprocesses 4 $(ARGS)

lint: .venv/dev.installed
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	PATH=".venv/bin:$$PATH" snakefmt --check Snakefile rules
	$(RUN) snakemake --lint

bench: .venv/bench.installed
	$(RUN) benchmarks $(ARGS)

stress: .venv/dev.installed
	$(RUN) pytest -m stress $(ARGS)

python-version:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
	  echo "tagsvm needs Python 3.11 or newer, but $(PYTHON) is: $$($(PYTHON) --version 2>&1)" >&2; \
	  echo "Name a newer one, as in: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; exit 1; }

.venv/%.installed: envs/requirements-%.txt envs/requirements-run.txt pyproject.toml | python-version
	$(RUN) pip --version >/dev/null 2>&1 || $(PYTHON) -m venv .venv
	$(RUN) pip install --quiet --requirement $<
	$(RUN) pip install --quiet --no-deps --editable .
	touch $@

# Resolve the pins again, for every platform, after a change to pyproject.toml. Pins that still fit are kept.
PIN := $(RUN) uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
  pyproject.toml --extra cluster
pins: .venv/dev.installed
	$(PIN) --output-file envs/requirements-run.txt
	for group in dev bench; do \
	  file=envs/requirements-$$group.txt; \
	  $(PIN) --group $$group --constraint envs/requirements-run.txt --output-file $$file || exit 1; \
	  further=$$(grep -vxFf envs/requirements-run.txt $$file); \
	  printf '%s\n' '-r requirements-run.txt' "$$further" >$$file; \
	done
	sed -i.old '/^  - pip:/q' envs/environment.yaml && rm envs/environment.yaml.old
	sed 's/^/      - /' envs/requirements-run.txt >>envs/environment.yaml
