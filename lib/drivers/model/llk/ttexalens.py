"""Stands in for the library through which the LLK harness reaches a card.

sweepdiff puts this file first on PYTHONPATH. Each pytest worker gets a tile of its own, in a child
process; serve.h has the requests. Any part of the library that is not here can be imported, and
fails when it is used.
"""

import atexit
import importlib.abc
import importlib.machinery
import os
import re
import struct
import subprocess
import sys
import types
from pathlib import Path
from typing import Any, Dict, List, Optional, Sequence, Tuple, Union

FOLDER = Path(__file__).resolve().parent / "model"
READ, WRITE, LOAD, NAME = range(4)
CORES = {"trisc0": 0, "trisc1": 1, "trisc2": 2, "brisc": 3}
REGISTERS = {"RISCV_DEBUG_REG_SOFT_RESET_0": 0xFFB121B0}

# After a hang the harness resets the card, which may be there and in use.
os.environ["PATH"] = f"{FOLDER / 'bin'}{os.pathsep}{os.environ.get('PATH', '')}"


class TTException(Exception):
    """The model has stopped."""


class Tile:
    def __init__(self) -> None:
        self.child: Optional[subprocess.Popen[bytes]] = None
        self.run_type = ""
        self.name = ("", "")

    def exchange(self, request: int, where: int, size: int, payload: bytes) -> bytes:
        if self.child is None:
            command = [str(FOLDER / "sweepdiff"), "card", str(FOLDER / "records")]
            self.child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            atexit.register(self.child.communicate)
        assert self.child.stdin and self.child.stdout
        self.child.stdin.write(struct.pack("<4I", request, where, size, len(payload)) + payload)
        self.child.stdin.flush()
        header = self.child.stdout.read(8)
        if len(header) < 8:
            raise TTException("the model's process has ended")
        failed, length = struct.unpack("<2I", header)
        answer = self.child.stdout.read(length)
        if failed:
            raise TTException(answer.decode(errors="replace"))
        return answer

    def ask(self, request: int, where: int, size: int = 0, payload: bytes = b"") -> bytes:
        node = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0]
        if (node, self.run_type) != self.name:
            self.name = (node, self.run_type)
            number = importlib.import_module("sweepdiff_llk").number_of(node.encode())
            self.exchange(NAME, 0, 0, os.fsencode(f"{number}\0{node}\0{self.run_type}"))
        return self.exchange(request, where, size, payload)


TILE = Tile()


def read_from_device(
    location: Any, addr: int, device_id: int = 0, num_bytes: int = 4, *_: Any, **__: Any
) -> bytes:
    return TILE.ask(READ, addr, num_bytes)


def read_words_from_device(
    location: Any, addr: int, device_id: int = 0, word_count: int = 1, *_: Any, **__: Any
) -> List[int]:
    return list(struct.unpack(f"<{word_count}I", TILE.ask(READ, addr, 4 * word_count)))


def read_word_from_device(location: Any, addr: int, *_: Any, **__: Any) -> int:
    return read_words_from_device(location, addr)[0]


def write_to_device(
    location: Any, addr: int, data: Union[bytes, Sequence[int]], *_: Any, **__: Any
) -> None:
    TILE.ask(WRITE, addr, payload=bytes(data))


def write_words_to_device(
    location: Any, addr: int, data: Union[int, Sequence[int]], *_: Any, **__: Any
) -> None:
    words = [data] if isinstance(data, int) else data
    write_to_device(location, addr, struct.pack(f"<{len(words)}I", *words))


def run_type_of(elf: Path) -> str:
    """The harness writes a variant's constants into build.h, beside its folder of programs."""
    header = elf.parent.parent / "build.h"
    text = header.read_text(errors="replace") if header.is_file() else ""
    found = re.search(r"PERF_RUN_TYPE\s*=\s*PerfRunType::(\w+)", text)
    return found.group(1) if found else ""


def load_elf(elf_file: Union[str, Path], location: Any, risc_name: str, *_: Any, **__: Any) -> int:
    if risc_name.lower() not in CORES:
        raise TTException(f"the model has no core '{risc_name}'")
    path = Path(elf_file).resolve()
    TILE.run_type = run_type_of(path)
    entry = TILE.ask(LOAD, CORES[risc_name.lower()], payload=os.fsencode(path))
    return int.from_bytes(entry, "little")


class OnChipCoordinate:
    def __init__(self, location: str) -> None:
        self.location = location

    @staticmethod
    def create(location: str, *_: Any, **__: Any) -> "OnChipCoordinate":
        return OnChipCoordinate(location)

    def to_str(self, *_: Any) -> str:
        return self.location


class Device:
    """The card, a block of it, and that block's registers and cores."""

    _arch = "wormhole_b0"

    def get_block(self, *_: Any, **__: Any) -> "Device":
        return self

    get_register_store = get_risc_debug = get_tensix_registers_description = get_block

    def get_block_locations(self, *_: Any) -> List[OnChipCoordinate]:
        return [OnChipCoordinate(f"{row},{column}") for row in range(128) for column in range(8)]

    def read_register(self, name: str) -> int:
        return read_word_from_device(None, self.address_of(name))

    def write_register(self, name: str, value: int) -> None:
        write_words_to_device(None, self.address_of(name), value)

    def address_of(self, name: str) -> int:
        if name not in REGISTERS:
            raise TTException(f"the model has no register {name}")
        return REGISTERS[name]

    def is_ebreak_hit(self) -> bool:
        """A failed assertion has raised already."""
        return False


class Context:
    devices = {0: Device()}


def check_context(*_: Any, **__: Any) -> Context:
    return Context()


def convert_coordinate(location: str, *_: Any, **__: Any) -> OnChipCoordinate:
    return OnChipCoordinate(location)


def arc_msg(*_: Any, **__: Any) -> None:
    """The harness sets the card's clock with it, and cycles do not depend on that."""


class Verbosity:
    NONE, ERROR, WARN, INFO, VERBOSE, DEBUG = range(6)

    @staticmethod
    def set(level: int) -> None:
        """The model prints nothing."""


tt_exalens_init = sys.modules[__name__]
init_ttexalens = check_context
LACKING: Dict[str, type] = {}


def __getattr__(name: str) -> Any:
    """A class, so that it serves in an annotation or an except clause too."""
    if name in globals():
        return globals()[name]
    if name.startswith("__"):
        raise AttributeError(name)

    def refuse(*_: Any, **__: Any) -> None:
        raise TTException(f"sweepdiff's model has no ttexalens.{name}")

    return LACKING.setdefault(name, type(name, (Exception,), {"__init__": refuse}))


class Submodules(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Every module of the package has all of the names above."""

    def find_spec(
        self, fullname: str, *_: Any, **__: Any
    ) -> Optional[importlib.machinery.ModuleSpec]:
        if not fullname.startswith(f"{__name__}."):
            return None
        return importlib.machinery.ModuleSpec(fullname, self, is_package=True)

    def exec_module(self, module: types.ModuleType) -> None:
        vars(module)["__getattr__"] = __getattr__


__path__: Tuple[str, ...] = ()
sys.meta_path.insert(0, Submodules())
