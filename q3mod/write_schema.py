"""Writes the C header of the schema. Usage: write_schema.py SCHEMA.toml HEADER.h"""

import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def declarations(schema: dict[str, Any]) -> Iterator[str]:
    yield "#pragma once"
    for name, value in schema["constants"].items():
        yield f"enum {{ PB_{name.upper()} = {value} }};"
    for record, fields in schema["records"].items():
        yield "typedef struct {"
        for name, field in fields.items():
            shape = field if isinstance(field, dict) else {}
            kind = f"pb_{shape['record']}_t" if "record" in shape else "float"
            yield f"    {kind} {name}" + (f"[{shape['count']}];" if "count" in shape else ";")
        yield f"}} pb_{record}_t;"
    kinds = ", ".join(f"PB_ITEM_{name.upper()}" for name in schema["items"])
    yield f"enum {{ PB_NO_ITEM, {kinds}, PB_ITEM_KINDS }};"
    yield '#define PB_ITEM_NAMES "", ' + ", ".join(f'"{n}"' for n in schema["items"].values())


if __name__ == "__main__":
    source, header = map(Path, sys.argv[1:])
    header.write_text("\n".join(declarations(tomllib.loads(source.read_text("utf-8")))) + "\n")
