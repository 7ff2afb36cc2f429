"""Turns the film that the module takes of a match into a demo that the game's client plays."""

import struct
import tomllib
from collections.abc import Iterator, Sequence
from importlib.resources import files

DEMO_SUFFIX = ".dm_71"
_FORMAT = tomllib.loads((files(__package__) / "demo.toml").read_text("utf-8"))
_CODES = [bin(code)[3:] for code in _FORMAT["codes"]]

# The kinds of a film's records, as in q3mod/film.c.
SETTING, COMMAND, FRAME = range(3)
# What a message may hold.
GAMESTATE, CONFIGSTRING, SERVER_COMMAND, SNAPSHOT, END = 2, 3, 5, 7, 8
PLAYER_WORDS, ENTITY_WORDS, NUMBER_BITS = 117, 52, 10
CLIENT_WORD = 35
# A player's stats, lasting stats, ammunition and power-ups: where each 16 begin, and their bits.
PLAYER_ARRAYS = ((46, 16), (62, 16), (94, 16), (78, 32))
KEYFRAME_INTERVAL = 200

Words = Sequence[int]


def demo_of(film: bytes) -> bytes:
    messages = map(_packed, _messages(film))
    numbered = (struct.pack("<ii", n, len(data)) + data for n, data in enumerate(messages))
    return b"".join([*numbered, struct.pack("<ii", -1, -1)])


def _records(film: bytes) -> Iterator[tuple[int, int, bytes]]:
    at = 0
    while at < len(film):
        kind, number, size = struct.unpack_from("<iii", film, at)
        at += 12 + size
        yield kind, number, film[at - size : at]


def _messages(film: bytes) -> Iterator[str]:
    """As strings of binary digits. The first has the settings, and each later one a frame."""
    settings, commands, command_count, frames = "", "", 0, 0
    last_player, last_entities = b"", dict[int, bytes]()
    for kind, number, data in _records(film):
        if kind == SETTING:
            settings += _bits(CONFIGSTRING, 8) + _bits(number, 16) + _text(data)
        elif kind == COMMAND:
            command_count += 1
            commands += _bits(SERVER_COMMAND, 8) + _bits(command_count, 32) + _text(data)
        else:
            player, entities = _frame(data)
            if not frames:
                client = _bits(_words(player, PLAYER_WORDS)[CLIENT_WORD], 32)
                yield _bits(GAMESTATE, 8) + _bits(0, 32) + settings + _bits(END, 8) + client + ZERO
            based = frames % KEYFRAME_INTERVAL > 0
            if not based:
                last_player, last_entities = b"", {}
            # The time, how many frames back its base is, no flags, and no hidden areas.
            head = _bits(SNAPSHOT, 8) + _bits(number, 32) + _bits(based, 8) + _bits(0, 16)
            yield commands + head + _player(last_player, player) + _world(last_entities, entities)
            commands, frames, last_player, last_entities = "", frames + 1, player, entities


def _frame(data: bytes) -> tuple[bytes, dict[int, bytes]]:
    size = 4 * ENTITY_WORDS
    records = (data[at : at + size] for at in range(4 * PLAYER_WORDS, len(data), size))
    return data[: 4 * PLAYER_WORDS], {int.from_bytes(each[:4], "little"): each for each in records}


def _words(record: bytes, count: int) -> Words:
    return struct.unpack(f"<{count}I", record) if record else (0,) * count


def _bits(value: int, count: int) -> str:
    """The odd bits go first as they are, lowest first. Each byte after them goes as its code."""
    odd = count % 8
    digits = f"{value & 0xFF:08b}"[::-1][:odd]
    return digits + "".join(_CODES[value >> shift & 0xFF] for shift in range(odd, count, 8))


ZERO = _bits(0, 32)


def _text(text: bytes) -> str:
    return "".join(_CODES[byte] for byte in text + b"\0")


def _changes(old: Words, new: Words, fields: Sequence[Words], lead: str) -> str:
    """`lead` comes before each value. An entity's says that it is not the short form of 0."""
    parts = [
        "0" if old[at] == new[at] else "1" + lead + "1" * (not bits) + _bits(new[at], bits or 32)
        for at, bits in fields
    ]
    while parts and parts[-1] == "0":
        parts.pop()
    return _bits(len(parts), 8) + "".join(parts)


def _player(before: bytes, now: bytes) -> str:
    old, new = _words(before, PLAYER_WORDS), _words(now, PLAYER_WORDS)
    digits = _changes(old, new, _FORMAT["player"], "") + "1"
    for first, bits in PLAYER_ARRAYS:
        changed = [n for n in range(16) if old[first + n] != new[first + n]]
        values = "".join(_bits(new[first + n], bits) for n in changed)
        digits += "1" + _bits(sum(1 << n for n in changed), 16) + values if changed else "0"
    return digits


def _world(before: dict[int, bytes], now: dict[int, bytes]) -> str:
    digits = ""
    for number in sorted(before.keys() | now.keys()):
        if number not in now:
            digits += _bits(number, NUMBER_BITS) + "1"
        elif now[number] != before.get(number):
            old, new = (_words(each.get(number, b""), ENTITY_WORDS) for each in (before, now))
            digits += _bits(number, NUMBER_BITS) + "01" + _changes(old, new, _FORMAT["entity"], "1")
    return digits + _bits(-1, NUMBER_BITS)


def _packed(message: str) -> bytes:
    digits = ZERO + message + _bits(END, 8)
    return int(digits[::-1], 2).to_bytes(len(digits) // 8 + 1, "little")
