"""Run the simulation of three machines on a careless sync service for many seeds.

    python benchmarks/three_machines.py [--first 0] [--seeds 50] [--steps 120] [--keep DIR]

The simulation and what it checks are in `tests/several_machines.py`.
"""

import argparse
import os
import shutil
import sys
import tempfile
import traceback
from collections import Counter
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

from vaultdream.agents import folder
from vaultdream.storage import swap


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--steps", type=int, default=120)
    parser.add_argument("--keep", type=Path, help="Copy the folders of a failed run here.")
    options = parser.parse_args()
    sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
    simulation, total, failed = import_module("several_machines").Simulation, Counter[str](), 0
    for seed in range(options.first, options.first + options.seeds):
        with (
            tempfile.TemporaryDirectory() as root,
            patch.dict(os.environ, {"HOME": root, "CLAUDE_CONFIG_DIR": root, "PATH": os.defpath}, clear=True),
            # Nothing writes during a sync here, and a killed process loses nothing that the kernel has.
            patch.multiple(swap, GRACE=0, QUIET=0),
            patch.object(folder, "SAVING", 0),
            patch("os.fsync"),
            patch("vaultdream.semantic.is_installed", return_value=False),
        ):
            try:
                total += simulation(Path(root), seed).run(options.steps)
            except Exception:
                failed += 1
                print(f"Seed {seed} failed: {traceback.format_exc(limit=-2)[-900:]}", flush=True)
                if options.keep:
                    shutil.copytree(root, options.keep / str(seed), dirs_exist_ok=True)
    print(f"{options.seeds - failed} of {options.seeds} runs passed, with {dict(total)}.")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
