import sys
from importlib import import_module

import pytest

from mdp_nav.compiled import require_kernels


def test_an_uncompiled_kernel_is_an_error_and_never_a_slow_path(tmp_path, monkeypatch):
    (tmp_path / "unbuilt").mkdir()
    for name in ("__init__.py", "slow_kernel.py"):
        (tmp_path / "unbuilt" / name).touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "unbuilt", import_module("unbuilt"))
    with pytest.raises(ImportError, match="slow_kernel is not compiled"):
        require_kernels("unbuilt")
