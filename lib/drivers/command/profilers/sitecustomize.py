"""Samples the main thread of any Python that starts with this file's folder on its path.

cProfile would know no lines, make small functions look slow, and be switched off by
pytest-benchmark while it measures.
"""

import atexit
import os
import re
import signal
import sys
import time
from types import FrameType
from typing import Dict, Optional, Tuple

FOLDER = os.path.dirname(os.path.abspath(__file__))
# The kernel's CPU timers tick only a few hundred times a second, so this is the wall clock's.
INTERVAL = 0.00037
# Such a frame counts as the function that it stands in.
COMPREHENSION = r"(\.<locals>)?\.<(listcomp|dictcomp|setcomp|genexpr)>"

Stack = Tuple[Tuple[str, str, int], ...]


class Sampler:
    def __init__(self) -> None:
        self.samples: Dict[Stack, float] = {}
        self.since = time.thread_time()
        signal.signal(signal.SIGALRM, self.sample)
        signal.siginterrupt(signal.SIGALRM, False)
        signal.setitimer(signal.ITIMER_REAL, INTERVAL)
        atexit.register(self.write)

    def sample(self, _number: int, frame: Optional[FrameType]) -> None:
        spent = time.thread_time() - self.since
        # Python looks for signals as it enters a function, but the time so far was the caller's.
        if frame and frame.f_lineno == frame.f_code.co_firstlineno and frame.f_lasti <= 2:
            frame = frame.f_back
        calls = []
        while frame:
            code = frame.f_code
            name = getattr(code, "co_qualname", code.co_name)
            calls.append((name, code.co_filename, frame.f_lineno or code.co_firstlineno))
            frame = frame.f_back
        stack = tuple(reversed(calls))
        self.samples[stack] = self.samples.get(stack, 0) + spent / INTERVAL
        self.since = time.thread_time()
        signal.setitimer(signal.ITIMER_REAL, INTERVAL)

    def write(self) -> None:
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        path = os.path.join(FOLDER, f"{os.getpid()}.stacks")
        with open(path, "w", encoding="utf-8", errors="surrogateescape") as out:
            for stack, count in self.samples.items():
                calls = (f"{re.sub(COMPREHENSION, '', name)}\t{file}\t{line}"
                         for name, file, line in stack)
                print(f"{count:.3f}", *calls, sep="\t", file=out)


def stop_before_exec(event: str, _arguments: Tuple[object, ...]) -> None:
    """The timer would outlive the handler, and kill the new program."""
    if event == "os.exec":
        signal.setitimer(signal.ITIMER_REAL, 0)


def run_hidden_sitecustomize() -> None:
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != FOLDER]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = ours


run_hidden_sitecustomize()
sys.addaudithook(stop_before_exec)
Sampler()
