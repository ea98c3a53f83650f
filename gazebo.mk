# Gazebo Harmonic and its Python transport, from conda-forge. See docs/gazebo.md.
GAZEBO := $(CURDIR)/.gazebo
MAMBA ?= micromamba
CREATE = command -v $(MAMBA) >/dev/null || { \
	echo "Gazebo is installed with micromamba, which is not on PATH." >&2; \
	echo "Install it, or name another installer: make gazebo MAMBA=mamba (or conda)." >&2; \
	exit 1; }; $(MAMBA) create --yes --quiet --override-channels --channel conda-forge --prefix

.PHONY: gazebo test-gazebo

gazebo: .gazebo/bin/gz .gazebo/bin/gz-python

# A Harmonic (gz-sim 8) that is already on PATH is used as it is.
.gazebo/bin/gz:
	@mkdir -p $(@D)
	@if gz sim --versions 2>/dev/null | grep -q '^8\.'; then ln -sf "$$(command -v gz)" $@; else \
		echo "Installing Gazebo Harmonic into .gazebo (3 GB)"; \
		$(CREATE) "$(GAZEBO)/sim" gz-sim8 gz-tools2 && \
		printf '%s\n' '#!/bin/sh' \
			'export CONDA_PREFIX="$(GAZEBO)/sim"' \
			'export PATH="$$CONDA_PREFIX/bin:$$PATH" GEM_HOME="$$CONDA_PREFIX/share/rubygems"' \
			'export OGRE2_RESOURCE_PATH="$$CONDA_PREFIX/lib/OGRE-Next"' \
			'unset LD_LIBRARY_PATH GZ_CONFIG_PATH' \
			'exec "$$CONDA_PREFIX/bin/gz" "$$@"' > $@ && chmod +x $@; fi

# The bindings need another protobuf than the server, so they have an environment of their own.
.gazebo/bin/gz-python:
	@mkdir -p $(@D)
	@echo "Installing Gazebo's Python transport into .gazebo"
	@$(CREATE) "$(GAZEBO)/python" gz-transport-python=15 python=3.11
	@printf '%s\n' '#!/bin/sh' 'unset LD_LIBRARY_PATH' \
		'exec "$(GAZEBO)/python/bin/python" -I "$$@"' > $@ && chmod +x $@

test-gazebo: setup gazebo
	PATH="$(GAZEBO)/bin:$$PATH" test/isolated.sh $(BIN)/python -m pytest test/gazebo
