"""Put back the docstrings that mypyc leaves out of its C, so that `help()` works when compiled."""

import ast
import re
from collections.abc import Iterable
from pathlib import Path

# mypyc writes only a signature, or NULL, where each docstring belongs.
SIGNATURE = r'PyDoc_STR\((?:"(?P<signature>.*\\n--\\n\\n)"|NULL)\)'
FUNCTION = re.compile(rf'\{{"(?P<name>\w+)",\s+\(PyCFunction\)\w+,\s+[\w |]+, (?P<doc>{SIGNATURE})')
PROPERTY = re.compile(
    r'\{"(?P<name>\w+)",\s+\(getter\)\w+,\s+(?:NULL|\(setter\)\w+),\s+(?P<doc>NULL)'
)
TYPE = re.compile(rf'\.tp_name = "(?P<name>\w+)",[^}}]*?\.tp_doc = (?P<doc>{SIGNATURE})')
TABLE = re.compile(r"^static (?:PyMethodDef|PyGetSetDef) (\w+)_[a-z]+\[\] = .*?^\};", re.M | re.S)


def docstrings_in(scope: ast.Module | ast.ClassDef) -> dict[str, str]:
    nodes = [node for node in scope.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    return {node.name: text for node in nodes if (text := ast.get_docstring(node))}


def escaped(text: str) -> str:
    """For a C string. Octal escapes are safe for every byte, and for every compiler."""
    return "".join(
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\?' else f"\\{byte:03o}"
        for byte in text.encode()
    )


def filled(pattern: re.Pattern[str], code: str, docstrings: dict[str, str]) -> str:
    def entry(found: re.Match[str]) -> str:
        if found["name"] not in docstrings:
            return found[0]
        text = (found.groupdict().get("signature") or "") + escaped(docstrings[found["name"]])
        return f'{found[0].removesuffix(found["doc"])}PyDoc_STR("{text}")'

    return pattern.sub(entry, code)


def with_docstrings(code: str, source: str) -> str:
    """A module's C, with the docstrings of its classes, functions, methods and properties."""
    module = ast.parse(source)
    classes = {node.name: node for node in module.body if isinstance(node, ast.ClassDef)}

    def table(found: re.Match[str]) -> str:
        scope = classes.get(found[1].rpartition("___")[2], module)
        docstrings = docstrings_in(scope)
        return filled(PROPERTY, filled(FUNCTION, found[0], docstrings), docstrings)

    return filled(TYPE, TABLE.sub(table, code), docstrings_in(module))


def restore_docstrings(folder: Path, sources: Iterable[Path]) -> None:
    """Rewrite the C that mypyc has left in a folder. A source is like envs/wargym/core/view.py."""
    for source in sources:
        file = folder / f"__native_{'___'.join(source.with_suffix('').parts[1:])}.c"
        code = with_docstrings(file.read_text("utf-8"), source.read_text("utf-8"))
        file.write_text(code, "utf-8")
