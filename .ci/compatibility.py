"""Decides whether programs written against a released line of `surface.txt` still work."""

import ast
import re
from collections.abc import Iterator

# Released text, and the correction that took its place. Each must keep every released call working.
CORRECTIONS: dict[str, str] = {
    # The default is still 1/7 on the Earth, but another body has no air.
    "refraction=0.14285714285714285": "refraction=None",
}


def breaks(released: list[str], current: list[str]) -> Iterator[str]:
    """The released lines that no current line stands in for.

    >>> def holds(old, new):
    ...     return not list(breaks([old], [new]))

    A type may gain traits, a function may become `const`, and a list may grow at its end.

    >>> holds("a::B is Copy, Send", "a::B is Copy, Eq, Send"), holds("a::B is Copy", "a::B is Eq")
    (True, False)
    >>> holds("a::B: fn c(d: u32)", "a::B: const fn c(d: u32)")
    True
    >>> holds("a::B: const fn c()", "a::B: fn c()"), holds("a: fn c(d: u32)", "a: fn c(d: u64)")
    (False, False)
    >>> [holds("a: const L: &[u8] = &[1]", f"a: const L: &[u8] = &[{x}]") for x in ("1, 2", "2, 1")]
    [True, False]

    What users take apart or implement in full cannot grow.

    >>> holds("a::B has exactly (x, y)", "a::B has exactly (x, y, z)")
    False

    A Python function may gain optional parameters, where they displace no other.

    >>> [holds("a.f(x, y=1)", f"a.f({new})") for new in ("x, y=1, z=2", "x=0, y=1, *, z=2")]
    [True, True]
    >>> changes = "x, z=2, y=1", "x, y=2", "x, *, y=1", "x, y=1, *, z", "w, y=1", "x, /, y=1"
    >>> any(holds("a.f(x, y=1)", f"a.f({new})") for new in changes)
    False
    >>> holds("a.f(x, **options)", "a.f(x)"), holds("a.f(x)", "a.g(x)")
    (False, False)

    A flag may gain a short form.

    >>> holds("r go --out <F>", "r go -o, --out <F>"), holds("r go --out <F>", "r go --out")
    (True, False)
    """
    unchanged = set(current)
    additions = unchanged - set(released)
    for line in released:
        corrected = line
        for before, after in CORRECTIONS.items():
            corrected = corrected.replace(before, after)
        if {line, corrected} & unchanged:
            continue
        if not any(extends(corrected, addition) for addition in additions):
            yield line


def extends(old: str, new: str) -> bool:
    if traits := re.fullmatch(r"(\S+ is )(.*)", old):
        kept = set(new.removeprefix(traits[1]).split(", "))
        return new.startswith(traits[1]) and kept >= set(traits[2].split(", "))
    if call := re.fullmatch(r"([\w.]+)(\(.*\))", old):
        signature = new.removeprefix(call[1])
        return signature.startswith("(") and takes_every_call(call[2], signature)
    if " = &[" in old:
        return new.startswith(old.removesuffix("]") + ", ")
    # A struct literal that is wrapped onto the next line shows as a constant's value.
    if old.removesuffix(" = Self") == new.removesuffix(" = Self"):
        return True
    return old in (new.replace(": const fn ", ": fn "), re.sub(r" -\w, --", " --", new))


def takes_every_call(old_signature: str, new_signature: str) -> bool:
    old, new = map(parameters, (old_signature, new_signature))
    old_order, new_order = ([each.arg for each in p.posonlyargs + p.args] for p in (old, new))
    old_defaults, new_defaults = defaults(old), defaults(new)
    return (
        new_order[: len(old_order)] == old_order
        and len(new.posonlyargs) <= len(old.posonlyargs)
        and (not old.vararg or (new.vararg is not None and new_order == old_order))
        and (not old.kwarg or new.kwarg is not None)
        and old_defaults.keys() <= new_defaults.keys()
        and all(old_defaults[name] in (None, new_defaults[name]) for name in old_defaults)
        and all(new_defaults[name] for name in new_defaults.keys() - old_defaults.keys())
    )


def parameters(signature: str) -> ast.arguments:
    function = ast.parse(f"def function{signature}: ...").body[0]
    assert isinstance(function, ast.FunctionDef)
    return function.args


def defaults(given: ast.arguments) -> dict[str, str | None]:
    """Each named parameter's default as source text, or None if it is required."""
    positional = given.posonlyargs + given.args
    values = [*[None] * (len(positional) - len(given.defaults)), *given.defaults]
    pairs = zip(positional + given.kwonlyargs, values + given.kw_defaults, strict=True)
    return {each.arg: value and ast.unparse(value) for each, value in pairs}
