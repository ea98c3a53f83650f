# `make demo` and `make test` need only Python, make and a C compiler.
# With a ROS 2 sourced they use it; otherwise they use the pinned wheels.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet
# The folder of real maps and logs for the benchmarks: see docs/benchmarks.md.
DATA ?= $(MDP_NAV_DATA)

ROS := $(if $(AMENT_PREFIX_PATH),sourced,wheels)
INSTALLED := $(VENV)/installed-$(ROS)
COMPILED := $(VENV)/compiled

export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST

.PHONY: setup demo test lint docs bench soak clean

setup: $(COMPILED)

$(INSTALLED): setup.py requirements-dev.txt requirements-ros.txt
	rm -f $(VENV)/installed-*
ifeq ($(ROS),sourced)
	$(PYTHON) -m venv --clear --system-site-packages $(VENV)
	$(PIP) -r requirements-dev.txt -e .
else
	$(PYTHON) -m venv $(VENV)
	$(PIP) -r requirements-dev.txt -r requirements-ros.txt -e .
endif
	$(BIN)/python -m compileall -q mdp_nav
	touch $@ $(COMPILED)

$(COMPILED): $(INSTALLED) $(wildcard mdp_nav/*/*_kernel.py)
	[ $@ -nt $(firstword $(shell ls -t mdp_nav/*/*_kernel.py)) ] || $(BIN)/python setup.py -q build_ext --inplace
	touch $@

demo: setup
	$(BIN)/python -m mdp_nav.ros.demo --picture out/demo.png

test: setup
	$(BIN)/python -m pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: setup
	$(BIN)/python -m mdp_nav.params.reference

bench: setup
	$(PIP) -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks.speed $(DATA)
	$(BIN)/python -m benchmarks.node $(DATA)

soak: setup
	$(BIN)/python -m benchmarks.soak

clean:
	rm -rf build out $(VENV) *.egg-info mdp_nav/*/*.so

-include gazebo.mk
