"""Runs a page's shell blocks in order, each in the folder where the last one ended.

usage: tutorial.py PAGE

A block must exit with 0, or as its comment "# exits N" says. A text block right after it is its
stdout, in which "..." is any number of lines and a commit id is any commit id.
"""

import re
import subprocess
import sys
from pathlib import Path

STEP = re.compile(r"^```sh\n(.*?)^```\n(?:```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)
COMMIT = r"\b[0-9a-f]{12}\b"


def pattern(shown: str) -> str:
    lines = re.sub(COMMIT, "COMMIT", shown).splitlines()
    return "".join(r"(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in lines)


def run(code: str, shown: str, folder: str) -> str:
    """Returns the folder in which the block ended."""
    script = f"trap 'printf \"\\0%s\" \"$PWD\"' EXIT\n{code}"
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, capture_output=True, text=True, check=False
    )
    output, _, folder = done.stdout.rpartition("\0")
    stated = re.search(r"# exits (\d+)$", code)
    status = int(stated[1]) if stated else 0
    if done.returncode != status:
        sys.exit(f"{code}exits {done.returncode}, not {status}:\n{output}{done.stderr}")
    if shown and not re.fullmatch(pattern(shown), re.sub(COMMIT, "COMMIT", output)):
        sys.exit(f"{code}prints something else:\n{output}")
    return folder


def main() -> None:
    steps = STEP.findall(Path(sys.argv[1]).read_text())
    folder = "."
    for code, shown in steps:
        folder = run(code, shown, folder)
    print(len(steps), "blocks ran")


if __name__ == "__main__":
    main()
