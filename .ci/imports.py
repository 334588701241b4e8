"""Fails if the modules of a Rust crate import each other in a circle.

Each import counts between the two sibling modules that hold its ends. A module may use what its
parent defines, since that is how one type's methods are spread over files.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import takewhile
from pathlib import Path

Name = tuple[str, ...]


def expand(tree: str) -> Iterator[Name]:
    """The paths in a `use` declaration.

    >>> list(expand("a::{b, c::{d as e, f}}"))
    [('a', 'b'), ('a', 'c', 'd'), ('a', 'c', 'f')]
    """
    while group := re.search(r"([\w:]+)::\{([^{}]*)\}", tree):
        members = (f"{group[1]}::{each.strip()}" for each in group[2].split(",") if each.strip())
        tree = tree.replace(group[0], ",".join(members))
    return (tuple(path.split()[0].split("::")) for path in tree.split(","))


def imports(module: Name, text: str) -> Iterator[Name]:
    """What a file names of its own crate, as paths from the crate's root."""
    code = re.sub(r"//.*", "", text.split("#[cfg(test)]")[0])
    trees = re.findall(r"\buse ([^;]+);", code) + re.findall(r"\b(?:crate|super)(?:::\w+)+", code)
    for path in (path for tree in trees for path in expand(tree)):
        ups = len(list(takewhile("super".__eq__, path)))
        yield path[1:] if path[0] == "crate" else module[: len(module) - ups] + path[ups:]


def circles(source: Path) -> Iterator[str]:
    used: dict[Name, list[Name]] = {}
    for file in source.rglob("*.rs"):
        parts = file.relative_to(source).with_suffix("").parts
        module = parts[:-1] if parts[-1] in ("mod", "lib", "main") else parts
        used[module] = list(imports(module, file.read_text()))

    def home(path: Name) -> Name:
        """The module that defines an item, behind any re-exports."""
        length = max(n for n in range(len(path) + 1) if path[:n] in used)
        module = path[:length]
        for other in used[module]:
            is_inner = other[: length + 1] in used and other[:length] == module
            if is_inner and other[-1:] == path[length : length + 1]:
                return home(other)
        return module

    graphs: dict[Name, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for module, paths in used.items():
        for target in map(home, paths):
            for depth, (own, other) in enumerate(zip(module, target, strict=False)):
                if own != other:
                    graphs[module[:depth]][own].add(other)
                    break
    for parent, graph in graphs.items():
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            yield f"{source.joinpath(*parent)}: {' imports '.join(reversed(error.args[1]))}"


if __name__ == "__main__":
    found = [each for source in Path("crates").glob("*/src") for each in circles(source)]
    sys.exit("\n".join(found) or None)
