"""The CURVE keys by which a server and its controller know each other."""

import os
import pwd
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import zmq

from pybridge.arena.address import Address
from pybridge.errors import PybridgeError
from pybridge.files import MEGABYTE, read_bytes, scratch_folder

SERVER_FILE, CONTROLLER_FILE = "bridge.key", "controller.key"
KEY_LENGTH = 40


class Keys(NamedTuple):
    """A key file holds these three keys, one a line."""

    public: bytes
    secret: bytes
    peer: bytes

    def text(self) -> bytes:
        return b"\n".join(self) + b"\n"


def read_keys(path: Path) -> Keys:
    words = read_bytes(path.expanduser(), limit=MEGABYTE).split()
    if [len(word) for word in words] != [KEY_LENGTH] * 3:
        raise PybridgeError(f"{path} is not a {CONTROLLER_FILE} of `pybridge mod install`.")
    return Keys(*words)


def new_pair() -> dict[str, Keys]:
    """By the name of each end's file."""
    server, controller = zmq.curve_keypair(), zmq.curve_keypair()
    return {
        SERVER_FILE: Keys(*server, controller[0]),
        CONTROLLER_FILE: Keys(*controller, server[0]),
    }


def nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if each.exists())


def hand_over(paths: Iterable[Path], *, owner_of: Path) -> None:
    """What root makes in another user's folder is that user's."""
    owner = owner_of.stat()
    if os.geteuid() == 0 and owner.st_uid != 0:
        for path in paths:
            os.lchown(path, owner.st_uid, owner.st_gid)


def make_folder(folder: Path) -> None:
    there = nearest_existing(folder)
    missing = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    hand_over(missing, owner_of=there)


def _config_folder() -> Path:
    """Under sudo it is the calling user's, who will run the controller."""
    if (chosen := Path(os.environ.get("XDG_CONFIG_HOME", ""))).is_absolute():
        return chosen
    caller = os.environ.get("SUDO_UID") if os.geteuid() == 0 else None
    return (Path(pwd.getpwuid(int(caller)).pw_dir) if caller else Path.home()) / ".config"


def own_keys(name: str) -> Keys:
    """One end of this user's pair, which is made at its first use."""
    folder = _config_folder() / "pybridge" / "keys"
    try:
        if not (folder / name).exists():
            _store_pair(folder)
    except OSError as error:
        if not (folder / name).is_file():  # else another command has just made it
            raise PybridgeError(
                f"Cannot make keys in {folder}: {error.strerror}. Delete that folder if it is "
                "there, or name a writable one in XDG_CONFIG_HOME."
            ) from None
    return read_keys(folder / name)


def _store_pair(folder: Path) -> None:
    make_folder(folder.parent)
    with scratch_folder(folder.parent) as scratch:
        draft = scratch / "keys"
        draft.mkdir(mode=0o700)
        for name, keys in new_pair().items():
            (draft / name).touch(mode=0o600)
            (draft / name).write_bytes(keys.text())
        hand_over([*draft.iterdir(), draft], owner_of=folder.parent)
        draft.rename(folder)  # both files at once, and never over another pair


def controller_keys(address: Address) -> Keys | None:
    """A Unix socket needs none, since only its owner can open it."""
    if address.key_file:
        return read_keys(address.key_file)
    if not address.is_local:
        raise PybridgeError(
            f"{address.endpoint} is reachable from other machines, so it needs keys of its own. "
            "`pybridge mod install DIR --endpoint ...` makes them; pass its file with --keys."
        )
    return own_keys(CONTROLLER_FILE) if address.host else None
