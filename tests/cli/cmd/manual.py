"""Reads the manual for manual.bats.

usage: manual.py links PAGE...       prints each relative link that leads nowhere
       manual.py examples PAGE...    prints the sweepdiff commands of the shell blocks
       manual.py mentions PAGE...    prints those in any code, down to their flags and values
"""

import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
SPAN = re.compile(r"`([^`]+)`")
INDENTED = re.compile(r"(?:\n\n)((?:    .*\n)+)")


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text())


def anchors(page: Path) -> set[str]:
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def links(page: Path) -> Iterator[str]:
    for link in re.findall(r"\]\(([^)\s]+)\)", SPAN.sub("", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if "://" not in link and (not target.exists() or anchor and anchor not in anchors(target)):
            yield f"{page}: {link}"


def lines(code: str) -> list[str]:
    return code.replace("\\\n", " ").splitlines()


def examples(page: Path) -> Iterator[str]:
    for language, code in FENCED.findall(page.read_text()):
        start = {"sh": "sweepdiff ", "console": "$ sweepdiff "}.get(language)
        for line in lines(code):
            if start and line.startswith(start):
                yield line.removeprefix("$ ")


def mentions(page: Path) -> Iterator[str]:
    blocks = [code for kind, code in FENCED.findall(page.read_text()) if kind in ("sh", "yaml")]
    blocks += INDENTED.findall(prose(page))
    blocks += [span.replace("\n", " ") for span in SPAN.findall(prose(page))]
    commands = [*examples(page), *(line for code in blocks for line in lines(code))]
    for line in commands:
        found = re.search(r"(?:^ *|[-&:] |run )(sweepdiff [a-z-].*)", line)
        if found:
            # A synopsis loses its brackets, and a line of a script ends at its first operator.
            bare = re.sub(r"<(\w+)>|(?<= )[\[(]+|\](?= |$|\.)", r"\1", found[1])
            words = shlex.shlex(bare, posix=True, punctuation_chars=True)
            words.whitespace_split = True
            kept = []
            for word in words:
                if word == "--" or not word.strip("();<>|&"):
                    break
                kept.append(word)
            yield shlex.join(kept)


if __name__ == "__main__":
    reader = {"links": links, "examples": examples, "mentions": mentions}[sys.argv[1]]
    for item in dict.fromkeys(item for name in sys.argv[2:] for item in reader(Path(name))):
        print(item)
