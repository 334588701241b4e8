"""Lists all that users can rely on, and fails if that breaks a release or differs from `surface.txt`.

Run it with `--write` to announce a change. It needs the package installed, RIDGECAST set to the
command line, and rustdoc's JSON in the folder that RUSTDOC_JSON names. `python/run` sees to those.
"""

import difflib
import inspect
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ridgecast
import ridgecast.dask
import ridgecast.mujoco
from compatibility import breaks

ROOT = Path(__file__).parents[1]
CRATES = ["ridgecast", "ridgecast_gpu", "ridgecast_io", "ridgecast_rapier", "ridgecast_sight"]
SEALED_TRAITS = ["Geometry", "Volume"]
DOCUMENTS = {
    "recipe": "recipe/document.rs recipe/step_table.rs recipe/rule_table.rs",
    "scene": "scene/document.rs",
    "course": "course.rs",
    "notes": "elevation/levels.rs elevation/notes.rs geo/place.rs",
}

Item = dict[str, Any]


def declaration(item: Item) -> str:
    """The item's own source, up to its body."""
    span = item["span"]
    lines = (
        (ROOT / span["filename"]).read_text().splitlines()[span["begin"][0] - 1 : span["end"][0]]
    )
    text = re.sub(
        r"\s+", " ", re.split(r" \{$| \{ .*|(?<=Self) = ", "\n".join(lines), flags=re.MULTILINE)[0]
    )
    text = re.sub(r"\((pub\(\w+\) )?[^()]*\);$", "" if "struct " in text else r"\g<0>", text)
    return re.sub(r"pub |(?<![&\w])mut |(?<=[(\[]) |,? (?=[)\]])|[,;]$", "", text.strip())


def closed_members(index: dict[str, Item], item: Item, members: list[int]) -> list[str] | None:
    """The members that users' code must name in full, so that one more would break it."""
    ((kind, inner),) = item["inner"].items()
    found = [index[str(number)] for number in members]
    if kind == "trait" and item["name"] not in SEALED_TRAITS:
        return [m["name"] for m in found if not m["inner"].get("function", {}).get("has_body")]
    if kind not in ("enum", "struct", "variant") or "non_exhaustive" in item["attrs"]:
        return None
    shape = inner if kind == "enum" else inner["kind"]
    if kind != "enum" and isinstance(shape, dict):
        shape = shape.get("plain") or shape.get("struct")
    if not isinstance(shape, dict) or shape.get("has_stripped_fields"):
        return None
    return [member["name"] for member in found]


def rust_items(index: dict[str, Item], item: Item, path: str) -> Iterator[str]:
    ((kind, inner),) = item["inner"].items()
    if kind == "use":
        if str(inner["id"]) in index:
            yield from rust_items(index, index[str(inner["id"])], path)
        return
    own = f"{path}::{item['name']}" if path else item["name"]
    if kind != "module":
        yield f"{path}: {declaration(item)}{' (non-exhaustive)' * ('non_exhaustive' in item['attrs'])}"
    members, traits = [], set()
    if kind in ("module", "trait"):
        members += inner["items"]
    elif kind == "enum":
        members += inner["variants"]
    elif kind in ("struct", "variant") and isinstance(inner["kind"], dict):
        members += (inner["kind"].get("plain") or inner["kind"].get("struct") or {}).get(
            "fields", []
        )
    if (closed := closed_members(index, item, members)) is not None:
        yield f"{own} has exactly ({', '.join(closed)})"
    for number in inner.get("impls", []) if kind in ("struct", "enum") else []:
        block = index[str(number)]["inner"]["impl"]
        if block["trait"] is None:
            members += block["items"]
        elif not (block["blanket_impl"] or block["is_negative"]):
            name = block["trait"]["path"].split("::")[-1]
            if name == "From":
                traits.add(declaration(index[str(number)]))
            elif name in ("Send", "Sync") or not block["is_synthetic"]:
                traits.add(name)
    if traits := traits - {"StructuralPartialEq"}:
        yield f"{own} is {', '.join(sorted(traits))}"
    for number in members:
        yield from rust_items(index, index[str(number)], own)


def rust() -> Iterator[str]:
    for crate in CRATES:
        document = json.loads((Path(os.environ["RUSTDOC_JSON"]) / f"{crate}.json").read_text())
        yield from rust_items(document["index"], document["index"][str(document["root"])], "")


def signature(function: Any) -> str:
    own = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in own.parameters.values()]
    return str(own.replace(parameters=bare, return_annotation=own.empty))


def python() -> Iterator[str]:
    for module in (ridgecast, ridgecast.dask, ridgecast.mujoco):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            if not inspect.isclass(value):
                yield path + (signature(value) if callable(value) else "")
                continue
            own = {*vars(value), *inspect.get_annotations(value)}
            inherited = {*dir(tuple), *dir(dict)} if issubclass(value, tuple | dict) else set()
            yield f"{path} extends {value.__base__.__name__}"
            if issubclass(value, tuple):
                yield f"{path} has exactly ({', '.join(value._fields)})"
            for member in own - inherited | own & {"__init__"}:
                found = getattr(value, member, None)
                is_written = hasattr(found, "__code__") and found.__code__.co_filename.endswith(
                    ".py"
                )
                if not member.startswith("_") or (
                    member == "__init__"
                    and is_written
                    and not hasattr(value, "__dataclass_fields__")
                ):
                    yield f"{path}.{member}{signature(found) if is_written else ''}"


def c() -> Iterator[str]:
    generator = [sys.executable, "-B", ROOT / "c/generate.py", "--surface"]
    yield from subprocess.check_output(generator, text=True).splitlines()


def javascript() -> Iterator[str]:
    yield from subprocess.check_output(["node", ROOT / "js/surface.js"], text=True).splitlines()


def command_line() -> Iterator[str]:
    def help_of(*words: str) -> str:
        return subprocess.check_output([os.environ["RIDGECAST"], *words, "--help"], text=True)

    commands = help_of().split("Commands:")[1].split("\n\n")[0]
    for command in set(re.findall(r"^  (\w+)", commands, re.MULTILINE)) - {"help"}:
        flags = re.findall(
            r"^ {2}(?: {4}|-\w, )--[\w-]+(?: <\S+>)?", help_of(command), re.MULTILINE
        )
        yield from (f"ridgecast {command} {flag.strip()}" for flag in flags)


def file_keys() -> Iterator[str]:
    for kind, names in DOCUMENTS.items():
        source = "".join(
            (ROOT / "crates/ridgecast-io/src" / name).read_text() for name in names.split()
        )
        tables = re.findall(
            r"Deserialize[^{]*?\n(?:pub\S* )?struct (\w+) \{(.*?)\n\}", source, re.DOTALL
        )
        tables += [
            ("ErosionTable", body)
            for body in re.findall(r"erosion_table!\((.*?)\)", source, re.DOTALL)
        ]
        for table, body in tables:
            stored = re.sub(r"#\[serde\(skip\)\]\n.*|///.*", "", body)
            stored = re.sub(r'#\[serde\(.*rename = "(\w+)".*\n.*', r"\1: ", stored)
            yield from (f"{kind} {table}: {key}" for key in re.findall(r"(\w+): ", stored))


def main() -> int:
    sections = {
        "Rust": rust,
        "Python": python,
        "C": c,
        "JavaScript": javascript,
        "Command line": command_line,
        "File keys": file_keys,
    }
    lines = [
        line
        for title, section in sections.items()
        for line in (f"# {title}", *sorted(set(section())))
    ]
    if broken := list(breaks((ROOT / ".ci/released.txt").read_text().splitlines(), lines)):
        print("These are released, and must stay as they are:", *broken, sep="\n")
        return 1
    path = ROOT / "surface.txt"
    if sys.argv[1:] == ["--write"]:
        path.write_text("\n".join(lines) + "\n")
    changes = list(difflib.unified_diff(path.read_text().splitlines(), lines, n=0, lineterm=""))
    if changes:
        print("\n".join(changes[2:]))
        print("The public surface has changed. To announce that, run SURFACE=--write python/run")
    return int(bool(changes))


if __name__ == "__main__":
    sys.exit(main())
