"""Reads the C interface from the source of `ridgecast-c`, which rustfmt keeps regular.

It knows only the few forms that the crate uses, and fails on any other.
"""

import ctypes
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "crates/ridgecast-c/src"
# In the header's order, in which each type comes before its use.
MODULES = [
    "status",
    "library",
    "values",
    "geometry",
    "terrain",
    "edits",
    "scatter",
    "streaming",
    "solids",
    "rays",
    "shapes",
    "scenes",
    "character",
]


class Primitive(NamedTuple):
    c: str
    csharp: str
    ctype: Any


PRIMITIVES = {
    "()": Primitive("void", "void", None),
    "bool": Primitive("bool", "[MarshalAs(UnmanagedType.I1)] bool", ctypes.c_bool),
    "Bool": Primitive("bool", "Bool", ctypes.c_bool),
    "c_char": Primitive("char", "byte", ctypes.c_char),
    "f32": Primitive("float", "float", ctypes.c_float),
    "f64": Primitive("double", "double", ctypes.c_double),
    "i32": Primitive("int32_t", "int", ctypes.c_int32),
    "i64": Primitive("int64_t", "long", ctypes.c_int64),
    "u32": Primitive("uint32_t", "uint", ctypes.c_uint32),
    "u64": Primitive("uint64_t", "ulong", ctypes.c_uint64),
    "usize": Primitive("size_t", "UIntPtr", ctypes.c_size_t),
    "RidgecastStatus": Primitive("RidgecastStatus", "int", ctypes.c_int32),
}


class Type(NamedTuple):
    base: str
    pointers: int = 0
    is_const: bool = False
    length: int = 0

    @staticmethod
    def of(text: str) -> "Type":
        """
        >>> Type.of("Mut<*mut A>"), Type.of("[f64; 2]").length, Type.of("Const<A>").is_const
        (Type(base='A', pointers=2, is_const=False, length=0), 2, True)
        """
        if array := re.fullmatch(r"\[(\w+); (\d+)\]", text):
            return Type(array[1], length=int(array[2]))
        if pointer := re.fullmatch(r"(Const<|Mut<|\*const |\*mut )(.*?)>?", text):
            inner = Type.of(pointer[2])
            return Type(inner.base, inner.pointers + 1, "const" in pointer[1].lower())
        return Type(text)


class Member(NamedTuple):
    """A field or a parameter."""

    name: str
    type: Type
    doc: str = ""


@dataclass
class Item:
    kind: str  # section, alias, constant, handle, struct or function
    name: str
    doc: str = ""
    members: list[Member] = field(default_factory=list)
    # What a function returns, what an alias stands for, or a constant's number.
    value: str = ""

    @property
    def is_growable(self) -> bool:
        return self.kind == "struct" and self.members[0].name == "struct_size"


DOC = r"((?:^ *///.*\n)*)"


def prose(comment: str) -> str:
    return re.sub(r"^ *//[/!] ?", "", comment, flags=re.MULTILINE).strip()


def preamble() -> str:
    return prose((SOURCE / "lib.rs").read_text().split("\n\n")[0])


def version() -> str:
    return re.findall(r'^version = "(.*)"', (ROOT / "Cargo.toml").read_text(), re.MULTILINE)[0]


def item_of(doc: str, attributes: str, code: str) -> Item | None:
    if found := re.match(r'extern "C" fn (\w+)\((.*?)\)(?: -> ([^{]+))? \{', code, re.DOTALL):
        pairs = re.findall(r"(\w+): ([^,\n]+)", found[2])
        members = [Member(name, Type.of(kind)) for name, kind in pairs]
        return Item("function", found[1], doc, members, found[3] or "()")
    if found := re.match(r"const (RIDGECAST_\w+): i32 = (-?\d+);", code):
        return Item("constant", found[1], doc, value=found[2])
    if found := re.match(r"type (Ridgecast\w+) = (\w+);", code):
        return Item("alias", found[1], doc, value=found[2])
    if found := re.match(r"(?:struct|enum) (Ridgecast\w+)", code):
        if "repr(C)" not in attributes:
            return Item("handle", found[1], doc)
        pattern = DOC + r"^ +(?:pub )?(\w+): (.*),"
        fields = re.findall(pattern, code.split("\n}")[0], re.MULTILINE)
        members = [Member(name, Type.of(kind), prose(text)) for text, name, kind in fields]
        return Item("struct", found[1], doc, members)
    return None


def read() -> list[Item]:
    items = []
    for module in MODULES:
        text = (SOURCE / f"{module}.rs").read_text()
        items.append(Item("section", prose(text.splitlines()[0])))
        for start in re.finditer(DOC + r"((?:^#\[.*\n)*)^pub ", text, re.MULTILINE):
            if item := item_of(prose(start[1]), start[2], text[start.end() :]):
                assert item.doc, f"{item.name} has no documentation"
                items.append(item)
    exported = sum(path.read_text().count("no_mangle") for path in SOURCE.glob("*.rs"))
    assert exported == sum(item.kind == "function" for item in items), "a function was not read"
    layouts(items)
    return items


def layouts(items: list[Item]) -> dict[str, Any]:
    """The ctypes of all that can be passed by value. Fails on a struct that C could not use safely."""
    known = {name: primitive.ctype for name, primitive in PRIMITIVES.items()}
    for item in (item for item in items if item.kind == "struct"):
        assert all(member.type.base != "bool" for member in item.members), "fields take Bool"
        fields = [(member.name, ctype_of(member.type, known)) for member in item.members]
        struct: Any = type(item.name, (ctypes.Structure,), {"_fields_": fields})
        if item.is_growable:
            # A later field could hide in padding at the end, where the size would not tell of it.
            last = getattr(struct, item.members[-1].name)
            assert last.offset + last.size == ctypes.sizeof(struct), f"{item.name} ends in padding"
        known[item.name] = struct
    growable = {item.name for item in items if item.is_growable}
    for item in items:
        by_value = {member.type.base for member in item.members if not member.type.pointers}
        assert not by_value & growable, f"{item.name} would change when a struct grows"
    return known


def ctype_of(kind: Type, known: dict[str, Any]) -> Any:
    if kind.pointers:
        return ctypes.c_void_p
    return known[kind.base] * kind.length if kind.length else known[kind.base]
