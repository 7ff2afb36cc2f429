"""Turns settings as people type them into validated structs."""

import difflib
import os
import re
from collections.abc import Iterable
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from pybridge.errors import PybridgeError

T = TypeVar("T", bound="Settings")

_type_info = cache(inspect.type_info)


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Base of everything that is read from a settings or agent file."""

    def check(self) -> None:
        """Raises ValueError if the fields do not go together."""


def convert(raw: object, kind: type[T], *, source: str) -> T:
    """Validate parsed JSON or TOML. Errors start with `source` and name the field."""
    tidied = tidy(raw, kind, source=source)
    try:
        settings = msgspec.convert(tidied, kind, strict=False)
        settings.check()
    except (msgspec.ValidationError, ValueError) as error:
        raise _explained(error, source) from None
    return settings


def checked(settings: T, *, source: str = "") -> T:
    """Validate a struct that code built, since constructors do not."""
    return given_as(settings, type(settings), source=source)


def given_as(value: object, kind: type[T], *, source: str = "") -> T:
    """An argument that may be the struct itself, or a dict of its fields."""
    source = source or kind.__name__
    try:
        raw = msgspec.to_builtins(value, enc_hook=_builtin)
    except TypeError as error:
        raise _explained(error, source) from None
    return convert(raw, kind, source=source)


def _builtin(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):  # numpy's arrays and numbers
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be a setting")


def tidy(raw: object, kind: type, *, source: str) -> Any:
    """Respell keys and choices that differ from the right ones only in case or dashes."""
    try:
        return _tidy(raw, _type_info(kind), "")
    except ValueError as error:
        raise _explained(error, source) from None


def _explained(error: Exception, source: str) -> PybridgeError:
    cause, _, field = str(error).partition(" - at `$.")
    place = f"{field.removesuffix('`')}: " if field else ""
    return PybridgeError(f"{source}: {place}{cause[0].lower()}{cause[1:]}.")


def suggest(word: str, choices: Iterable[str]) -> str:
    known = {choice.lower(): choice for choice in choices}
    near = difflib.get_close_matches(word.lower(), known, n=1)
    return f"did you mean {known[near[0]]!r}?" if near else f"use {', '.join(known.values())}"


def _plain(word: object) -> str:
    return re.sub(r"[- ]", "_", str(word).strip().lower())


def _choose(word: object, choices: Iterable[str], what: str, path: str) -> str:
    if _plain(word) in choices:
        return _plain(word)
    place = f" - at `$.{path.lstrip('.')}`" if path else ""
    raise ValueError(f"unknown {what} {word!r} ({suggest(str(word), choices)}){place}")


def _tidy(raw: object, info: inspect.Type, path: str) -> Any:
    match info, raw:
        case inspect.UnionType(types=[first, *_]), _ if raw is not None:
            return _tidy(raw, first, path)
        case inspect.LiteralType(values=values), str() | int():
            written = {str(value): value for value in values}
            return written[_choose(raw, written, "value", path)]
        case inspect.StructType(fields=fields), dict():
            return _tidy_keys(raw, {field.encode_name: field.type for field in fields}, path)
        case inspect.DictType(key_type=inspect.LiteralType(values=keys), value_type=kind), dict():
            return _tidy_keys(raw, dict.fromkeys(map(str, keys), kind), path)
        case inspect.CollectionType(item_type=inspect.StrType()), str():
            return [raw]
        case inspect.CollectionType(item_type=inspect.StructType() as kind), list() | tuple():
            return [_tidy(item, kind, f"{path}[{index}]") for index, item in enumerate(raw)]
    return raw


def _tidy_keys(raw: dict[Any, Any], kinds: dict[str, inspect.Type], path: str) -> dict[str, Any]:
    tidied = {}
    for typed, value in raw.items():
        key = typed if typed in kinds else _choose(typed, kinds, "key", path)
        if key in tidied:
            raise ValueError(f"key {key!r} is given twice")
        tidied[key] = _tidy(value, kinds[key], f"{path}.{key}")
    return tidied
