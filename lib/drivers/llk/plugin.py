"""A pytest plugin that keeps each side of a comparison on its own build.

sweepdiff loads it into the LLK harness with -p, which xdist repeats in every worker.
"""

import os
import sys
from pathlib import Path
from typing import Any, Tuple


def move_build_folder() -> None:
    """Point a harness that ignores RUNNER_TEMP at the folder that the others use."""
    test_config = getattr(sys.modules.get("helpers.test_config"), "TestConfig", None)
    if test_config is not None and hasattr(test_config, "DEFAULT_ARTEFACTS_PATH"):
        test_config.DEFAULT_ARTEFACTS_PATH = Path(os.environ["RUNNER_TEMP"], "tt-llk-build")


def refuse_other_builds(start: float, end: float) -> None:
    """Fail a test that opens a kernel which was not written between these two times.

    The harness names a kernel by its parameters and not by its source, so in a shared
    folder it cannot tell this commit's kernel from another's.
    """

    def check(event: str, arguments: Tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int):
            return
        path = os.fsdecode(arguments[0])
        if path.endswith(".elf") and os.path.exists(path):
            if not start <= os.stat(path).st_ctime <= end:
                raise RuntimeError(f"sweepdiff: another build wrote {path}")

    sys.addaudithook(check)


def pytest_cmdline_main() -> None:
    """Runs after conftest.py has imported the harness, and before it chooses its folders."""
    move_build_folder()
    span = os.environ.get("SWEEPDIFF_BUILD_SPAN")
    if span:
        start, end = span.split()
        refuse_other_builds(float(start), float(end))
