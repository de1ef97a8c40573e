"""A pytest plugin that keeps each side of a comparison on its own build, runs only the cases that
it is asked for, and records which case gave which rows.

sweepdiff loads it into the LLK harness with -p, which xdist repeats in every worker. The folder
$SWEEPDIFF_SESSION may hold `wanted`, the numbers of some cases. The plugin leaves `cases.json`
there, for lib/drivers/llk/cases.c.
"""

import csv
import hashlib
import io
import json
import os
import re
import struct
import sys
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, List, Optional, Set, Tuple

import pytest

SESSION = Path(os.environ["SWEEPDIFF_SESSION"])
WANTS_CODE = "SWEEPDIFF_CODE" in os.environ
THREADS = ("unpack", "math", "pack", "sfpu")
ZONE_ID_BITS = 0x0FFFF000

Hook = Callable[..., Iterator[None]]
wrapper: Callable[[Hook], Hook] = pytest.hookimpl(hookwrapper=True)

case: Dict[str, Any] = {"rows": [], "code": {}}  # of the test that is running


def hash_of(data: bytes) -> int:
    """Few enough bits for a double to hold the sum of several."""
    return int(hashlib.sha256(data).hexdigest()[:12], 16)


def number_of(node: bytes) -> int:
    """A case's, without the @group that xdist adds to its name in some sessions only."""
    return hash_of(re.sub(rb"(::.*)@[^\]]*$", rb"\1", node))


def add_code(hashes: Dict[str, int], name: str, code: bytes) -> None:
    """A case may run several kernels, and is the same only if all of them are."""
    hashes[name] = hash_of(b"%d " % hashes.get(name, 0) + code)


def harness_class(name: str) -> Any:
    """The class of that name, in whichever helper this version of the harness has it, or None."""
    for module_name, module in list(sys.modules.items()):
        found = vars(module).get(name) if module_name.startswith("helpers.") else None
        if isinstance(found, type):
            return found
    return None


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


def record_rows(report_class: Any) -> None:
    """Every row of a report passes through PerfReport.append, as a data frame."""
    append = report_class.append

    def recording_append(report: Any, frame: Any, *args: Any, **options: Any) -> Any:
        for row in csv.DictReader(io.StringIO(frame.to_csv(index=False))):
            case["rows"].append({name: row[name] for name in row if "(" not in name})
        return append(report, frame, *args, **options)

    report_class.append = recording_append


def zone_id(marker: bytes) -> int:
    """The profiler's: FNV-1a of the zone's file, line and name, folded to 16 bits."""
    state = 0x811C9DC5
    for byte in marker:
        state = (state ^ byte) * 0x01000193 % 2**32
    return (state >> 16) ^ (state & 0xFFFF)


def instructions(elf: bytes) -> Optional[bytes]:
    """The executable sections of a 32-bit little-endian ELF file.

    A zone's id holds the worktree's path, so it is left out of each `lui` that loads one.
    """
    if not elf.startswith(b"\x7fELF\x01\x01"):
        return None
    start, entry_size, count = struct.unpack_from("<I10xHH", elf, 32)
    sections = (struct.unpack_from("<8xI4xII", elf, start + i * entry_size) for i in range(count))
    code = b"".join(elf[at:at + size - size % 4] for flags, at, size in sections if flags & 4)
    zones = {zone_id(marker) for marker in re.findall(rb"LLK_PROFILER:[^\0]*", elf)}
    words = (word for word, in struct.iter_unpack("<I", code))
    return b"".join(
        struct.pack("<I", word & ~ZONE_ID_BITS if is_zone(word, zones) else word) for word in words
    )


def is_zone(word: int, zones: Set[int]) -> bool:
    return word & 0x8000007F == 0x80000037 and (word & ZONE_ID_BITS) >> 12 in zones


def record_code(config_class: Any) -> None:
    """A thread whose whole program is the same has the same loop."""
    run = config_class.run_elf_files

    def recording_run(config: Any, *args: Any, **options: Any) -> Any:
        run_type: Any = getattr(config, "current_run_type", None)
        for thread in THREADS if run_type else ():
            path = Path(config.ARTEFACTS_DIR, config.test_name, config.variant_id, "elf", thread)
            path = path.with_suffix(".elf")
            code = instructions(path.read_bytes()) if path.exists() else None
            if code:
                add_code(case["code"], f"{thread} in {run_type.name}", code)
        return run(config, *args, **options)

    config_class.run_elf_files = recording_run


def loop_hashes() -> Dict[int, Dict[str, int]]:
    """By case, from a harness that hashes each thread's loop without its addresses."""
    hashes: Dict[int, Dict[str, int]] = {}
    unhashed = []
    for path in sorted(Path(os.environ["LLK_HOME"], "perf_data").rglob("*.windowhash")):
        for row in csv.DictReader(io.StringIO(path.read_text())):
            if "nodeid" in row:
                name = f"{row['window_thread']} in {row['window_run_type']}"
                of_case = hashes.setdefault(number_of(row["nodeid"].encode()), {})
                add_code(of_case, name, row["window_hash"].encode())
                if row["window_hash"].startswith("no-"):
                    unhashed.append((of_case, name))
    for of_case, name in unhashed:
        of_case.pop(name, None)
    return hashes


def write_record(record: Dict[str, Any]) -> None:
    with open(SESSION / f"{os.getpid()}.jsonl", "a") as file:
        file.write(json.dumps(record) + "\n")


def pytest_cmdline_main() -> None:
    """Runs after conftest.py has imported the harness, and before it chooses its folders."""
    move_build_folder()
    span = os.environ.get("SWEEPDIFF_BUILD_SPAN")
    if span:
        start, end = span.split()
        refuse_other_builds(float(start), float(end))


@wrapper
def pytest_collection_modifyitems(
    config: pytest.Config, items: List[pytest.Item]
) -> Iterator[None]:
    """Chooses last, so that --splits deals out the same cases as in a whole run.

    A producer keeps one of the cases that share a kernel, which may not be the one that is wanted.
    """
    collected = list(items)
    yield
    if (SESSION / "wanted").exists():
        wanted = {int(word) for word in (SESSION / "wanted").read_text().split()}
        offered = collected if config.getoption("--compile-producer") else items
        items[:] = [item for item in offered if number_of(item.nodeid.encode()) in wanted]


def pytest_collection_finish(session: pytest.Session) -> None:
    write_record({"selected": len(session.items)})
    if hasattr(harness_class("PerfReport"), "append"):
        record_rows(harness_class("PerfReport"))
    if WANTS_CODE and hasattr(harness_class("TestConfig"), "run_elf_files"):
        record_code(harness_class("TestConfig"))


@wrapper
def pytest_runtest_protocol(item: pytest.Item) -> Iterator[None]:
    case.update(id=number_of(item.nodeid.encode()), outcome=None, rows=[], code={})
    yield
    if case["outcome"]:
        write_record(case)


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.when == "call" or report.skipped:
        case["outcome"] = report.outcome


def pytest_unconfigure(config: pytest.Config) -> None:
    if hasattr(config, "workerinput"):
        return
    records = [
        json.loads(line)
        for path in SESSION.glob("*.jsonl")
        for line in path.read_text().splitlines()
    ]
    cases = [record for record in records if "id" in record]
    hashes = loop_hashes() if WANTS_CODE else {}
    for record in cases:
        record["code"].update(hashes.get(record["id"], {}))
    selected = max((record.get("selected", 0) for record in records), default=0)
    (SESSION / "cases.json").write_text(json.dumps({"selected": selected, "cases": cases}))
