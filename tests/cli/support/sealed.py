"""Makes files of a shared store, as cache/sealed.h and cache/remote/remote.h specify them.

sealed.py reseal                   stdin, with the checksum that it needs
sealed.py path NAME                where a remote keeps that file
sealed.py multiply RUN FIRST END   copies of the file RUN for other inputs, three each, beside it
"""

import ctypes
import pathlib
import sys

DIGITS = 32


class Digest(ctypes.Structure):
    _fields_ = [("low", ctypes.c_uint64), ("high", ctypes.c_uint64)]


XXH3 = ctypes.CDLL("libxxhash.so.0").XXH3_128bits
XXH3.restype = Digest
XXH3.argtypes = [ctypes.c_char_p, ctypes.c_size_t]


def digest(data: bytes) -> str:
    result = XXH3(data, len(data))
    return f"{result.high:016x}{result.low:016x}"


def reseal(data: bytes) -> bytes:
    return digest(data[DIGITS:]).encode() + data[DIGITS:]


def remote_path(name: str) -> str:
    folder = name[: name.rindex("/") + 1]
    return f"{digest(folder.encode())[:2]}/{name.replace('/', ',')}"


def multiply(run: pathlib.Path, first: int, end: int) -> None:
    data = run.read_bytes()
    inputs = run.parents[1]
    old = str(run.relative_to(inputs.parent))
    for number in range(first, end):
        key = digest(str(number // 3).encode())
        new = f"{key}/{run.parent.name}/000001-{number % 3 + 1:06}-{number:016x}.run"
        path = inputs.parent / new
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(reseal(data.replace(old.encode(), new.encode())))


if __name__ == "__main__":
    if sys.argv[1] == "reseal":
        sys.stdout.buffer.write(reseal(sys.stdin.buffer.read()))
    elif sys.argv[1] == "path":
        print(remote_path(sys.argv[2]))
    else:
        multiply(pathlib.Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]))
