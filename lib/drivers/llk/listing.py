"""A pytest plugin that lists what an LLK module defines, and compiles and runs no kernel.

It leaves `listing.json` in $SWEEPDIFF_SESSION, for lib/drivers/llk/listing.c. With
$SWEEPDIFF_FUNCTIONAL, the path of a functional test, that holds the values which only the
functional test has. Without, it holds the variants and columns that a sweep would give.
"""

import dataclasses
import enum
import importlib
import json
import os
from pathlib import Path
from typing import Any, Callable, Dict, Iterable, Iterator, List, Set, Tuple

import pytest

plugin = importlib.import_module("sweepdiff_llk")  # plugin.py
wrapper: Callable[[Callable[..., Iterator[None]]], Any] = plugin.wrapper

FUNCTIONAL = os.environ.get("SWEEPDIFF_FUNCTIONAL")
# These say how a test measures, and not what.
UNAUDITED = {"iterations", "loop_factor", "run_types", "is_perf", "test_name"}
SPELLINGS = {"math_op": "mathop"}

listing: Dict[str, Any] = {}
variants: List[str] = []
axes: Set[str] = set()
run_types: Set[str] = set()


def parts_of(name: str, value: Any) -> Iterator[Tuple[str, str]]:
    """A parameter as names and texts. A list of numbers, such as a shape, stays one value."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        for field in dataclasses.fields(value):
            yield from parts_of(f"{name}.{field.name}", getattr(value, field.name))
    elif isinstance(value, (list, tuple)) and not all(type(item) in (int, float) for item in value):
        for item in value:
            is_named = isinstance(item, enum.Enum) or dataclasses.is_dataclass(item)
            yield from parts_of(type(item).__name__ if is_named else name, item)
    elif isinstance(value, (list, tuple)):
        yield name, "x".join(map(str, value))
    else:
        yield name, value.name if isinstance(value, enum.Enum) else str(value)


def values_by_axis(items: Iterable[pytest.Item]) -> Dict[str, Dict[str, None]]:
    """The values are keys, in the order of the sweep."""
    values: Dict[str, Dict[str, None]] = {}
    for item in items:
        for name, value in getattr(getattr(item, "callspec", None), "params", {}).items():
            for axis, text in () if name in UNAUDITED else parts_of(name, value):
                values.setdefault(SPELLINGS.get(axis, axis), {})[text] = None
    return values


def audit(functional: List[pytest.Item], perf: List[pytest.Item]) -> None:
    checked, timed = values_by_axis(functional), values_by_axis(perf)
    listing["unmeasured"] = {
        axis: [text for text in checked[axis] if text not in timed[axis]]
        for axis in checked
        if axis in timed
    }
    listing["unswept"] = {axis: list(checked[axis]) for axis in checked if axis not in timed}


def list_variant(config: Any, *args: Any, **options: Any) -> None:
    """In the place of PerfConfig.run, which makes a column of each field of each parameter."""
    cells = {
        field.name: str(getattr(parameter, field.name))
        for parameter in config.passed_templates + config.passed_runtimes
        for field in dataclasses.fields(parameter)
        if getattr(parameter, field.name) is not None
    }
    axes.update(cells)
    run_types.update(run[-1].name for run in config.run_configs)
    formats = (getattr(config, "formats_config", None) or [None])[0]
    others = [getattr(formats, name, None) for name in ("unpack_A_src", "output_format")]
    others += [getattr(config, name, None) for name in ("unpack_to_dest", "dest_acc")]
    variants.append(str((sorted(cells.items()), others)))
    pytest.skip("listed")


def list_other(*args: Any, **options: Any) -> None:
    """In the place of the build of a test that makes its rows without PerfConfig."""
    variants.append(str(len(variants)))
    pytest.skip("listed")


def pytest_cmdline_main(config: pytest.Config) -> None:
    config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []


@wrapper
def pytest_collection_modifyitems(items: List[pytest.Item]) -> Iterator[None]:
    path = Path(FUNCTIONAL or "").resolve()
    functional = [item for item in items if item.path.resolve() == path]
    for item in items:
        # By this mark a producer drops the cases that differ from another only at run time.
        item.own_markers[:] = [mark for mark in item.own_markers if mark.name != "runtime_axes"]
    yield
    perf = [item for item in items if item.path.resolve() != path]
    listing["selected"] = len(perf)
    if FUNCTIONAL:
        audit(functional, perf)


def pytest_collection_finish() -> None:
    if plugin.harness_class("PerfConfig") is None:
        pytest.exit("this harness has no PerfConfig, so its variants cannot be listed", 1)
    plugin.harness_class("PerfConfig").run = list_variant
    plugin.harness_class("TestConfig").build_elfs = list_other


def pytest_unconfigure() -> None:
    listing.update(
        variants=len(variants),
        distinct=len(set(variants)),
        axes=sorted(axes),
        run_types=sorted(run_types),
    )
    (plugin.SESSION / "listing.json").write_text(json.dumps(listing))
