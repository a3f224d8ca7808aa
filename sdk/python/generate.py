"""Write the package's generated files, or with --check name those that are out of date.

`types.py` comes from ../openapi.json, and the sync client from the async one. It needs only Python.
"""

from __future__ import annotations

import json
import keyword
import re
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PACKAGE = HERE / "src" / "onceward"

Schema = dict[str, Any]

TYPES_HEADER = '''# Written by `make generate` from sdk/openapi.json. Do not edit.
"""The types of the API. The arguments of the built-in tools are dictionaries, and all else is a `Model`."""

from __future__ import annotations

from datetime import datetime
from typing import Any, Literal, Required, TypeAlias, TypedDict

from onceward._model import Model
'''

# Applied in order to the async source. Each side has its own runtime.py, which holds all that truly differs.
TO_SYNC = [
    (r"\basync (def|for|with)\b", r"\1"),
    (r"\bawait ", ""),
    (r"\bAsync(?=[A-Z])", ""),
    (r"\basync(?=contextmanager)", ""),
    (r"\b_async\b", "_sync"),
    (r"\b(?:(__)a(enter|exit)|a(close|closing|read|iter_))", r"\1\2\3"),
]

SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}


def annotation(schema: Schema) -> str:
    """Return the Python type of a schema."""
    if "$ref" in schema:
        return str(schema["$ref"].rpartition("/")[2])
    if "enum" in schema:
        return f"Literal[{', '.join(map(json.dumps, schema['enum']))}]"
    if members := schema.get("oneOf") or schema.get("anyOf"):
        kinds = [annotation(member) for member in members]
        # Without a discriminator, nothing says which class an object has.
        return " | ".join(kinds) if "discriminator" in schema or kinds[1:] == ["None"] else "Any"
    if schema.get("format") == "date-time":
        return "datetime"
    if schema.get("type") == "array":
        return f"list[{annotation(schema['items'])}]"
    if schema.get("type") == "object":
        return "dict[str, Any]"
    return SCALARS[schema["type"]] if "type" in schema else "Any"


def docstring(schema: Schema, indent: str) -> list[str]:
    """Return a schema's description as one line of code, or none."""
    if "description" not in schema:
        return []
    return [f'{indent}""{json.dumps(schema["description"], ensure_ascii=False)}""']


def attribute(key: str) -> str:
    """Return the attribute for a key. `Model` reverses this."""
    name = re.sub(r"(?=[A-Z])", "_", key).lower()
    return name + "_" if keyword.iskeyword(name) or name == "raw" else name


def define_class(name: str, schema: Schema, *, is_argument: bool) -> list[str]:
    """Return the lines that define an object."""
    lines = [f"class {name}({'TypedDict, total=False' if is_argument else 'Model'}):", *docstring(schema, "    ")]
    for key, member in schema["properties"].items():
        kind, required = annotation(member), key in schema.get("required", [])
        if is_argument:
            lines.append(f"    {key}: Required[{kind}]" if required else f"    {key}: {kind}")
        else:
            nullable = required or kind == "Any" or kind.endswith("| None")
            lines.append(f"    {attribute(key)}: {kind}{'' if nullable else ' | None'}")
        lines += docstring(member, "    ")
    return lines if len(lines) > 1 else [*lines, "    pass"]


def reachable(schema: Schema, schemas: dict[str, Schema]) -> set[str]:
    """Return the names of the schemas that one refers to, at any depth."""
    names = set(re.findall(r'"#/components/schemas/(\w+)"', json.dumps(schema)))
    return names.union(*(reachable(schemas[name], schemas) for name in names))


def types_source() -> str:
    """Return types.py."""
    schemas = json.loads((HERE.parent / "openapi.json").read_text("utf-8"))["components"]["schemas"]
    schemas["Reason"]["enum"].append("lost")  # the client's own
    tools = schemas.pop("BuiltInTools")["properties"]
    arguments = reachable({name: tool["properties"]["args"] for name, tool in tools.items()}, schemas)
    classes, aliases = [], []
    for name, schema in sorted(schemas.items()):
        if "properties" in schema:
            classes.append(define_class(name, schema, is_argument=name in arguments))
        else:  # an alias is evaluated where it stands, so these go last
            aliases.append([f"{name}: TypeAlias = {annotation(schema)}", *docstring(schema, "")])
    return "\n\n".join([TYPES_HEADER, *("\n".join(lines) + "\n" for lines in classes + aliases)])


def sync_source(path: Path) -> str:
    """Return the sync form of a module."""
    source = path.read_text("utf-8")
    for pattern, replacement in TO_SYNC:
        source = re.sub(pattern, replacement, source)
    return f"# Written by `make generate` from _async/{path.name}. Do not edit.\n{source}"


def main() -> int:
    """Return the exit code."""
    files = {PACKAGE / "types.py": types_source()}
    for path in sorted((PACKAGE / "_async").glob("*.py")):
        if path.name not in ("__init__.py", "runtime.py"):
            files[PACKAGE / "_sync" / path.name] = sync_source(path)
    stale = [path for path, source in files.items() if not path.exists() or path.read_text("utf-8") != source]
    checking = "--check" in sys.argv
    for path in stale:
        if checking:
            print(f"{path.relative_to(HERE)} is out of date; run `make generate`", file=sys.stderr)
        else:
            path.write_bytes(files[path].encode())
    return int(checking and bool(stale))


if __name__ == "__main__":
    sys.exit(main())
