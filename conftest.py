"""Lets `colcon test` find the installed package: it runs pytest here, where nothing is compiled."""

import os
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parent

if not any(SOURCE.glob("mdp_nav/*/*.so")):
    sys.path[:] = [*(entry for entry in sys.path if Path(entry).resolve() != SOURCE), str(SOURCE)]
    os.environ["PYTHONSAFEPATH"] = "1"  # the same for the programs that tests start
