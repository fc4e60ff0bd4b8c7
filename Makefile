# Each target sets up .venv first. ARGS goes to the command: make paper ARGS=tags
# PYTHON names the Python to make it with; by default, a supported one is looked for.
RUN := .venv/bin/python -m

.PHONY: demo paper today test test-models lint bench stress pins

demo: .venv/run.installed
	$(RUN) tagsvm study $(ARGS) --demo

paper: .venv/run.installed
	$(RUN) tagsvm study $(ARGS)

today: .venv/run.installed
	$(RUN) tagsvm study --configfile=workflow/examples/today.yaml $(ARGS)

test: .venv/dev.installed
	$(RUN) pytest --numprocesses auto --maxprocesses 4 $(ARGS)

test-models: .venv/dev.installed .venv/backbone.installed
	$(RUN) pytest -m model $(ARGS)

lint: .venv/dev.installed
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	PATH=".venv/bin:$$PATH" snakefmt --check Snakefile rules
	$(RUN) snakemake --lint

bench: .venv/bench.installed .venv/backbone.installed
	$(RUN) benchmarks $(ARGS)

stress: .venv/dev.installed
	$(RUN) pytest -m stress $(ARGS)

# The RAR reader is installed by itself: without it, all but NUS-WIDE's features can still be read.
.venv/%.installed: envs/requirements-%.txt envs/requirements-run.txt pyproject.toml
	@sh envs/make-venv.sh $(if $(PYTHON),"$(PYTHON)")
	@grep -hv -e '^-r ' -e '^unrar' $(filter envs/%,$^) >.venv/$*.txt
	$(RUN) pip install --quiet --requirement .venv/$*.txt
	$(RUN) pip install --quiet "$$(grep '^unrar' envs/requirements-run.txt)" || echo "Going on with no RAR reader."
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
