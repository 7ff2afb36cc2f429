"""`mod install`."""

import os
import pwd
import shutil
from pathlib import Path

import pytest

from pybridge import PybridgeError
from pybridge.arena.engine.install import Engine
from pybridge.arena.live.keys import CONTROLLER_FILE, SERVER_FILE, own_keys, read_keys
from pybridge.live.mod import install_mod
from support import run, run_json

pytestmark = pytest.mark.engine
HOME, MOD = Path("home"), Path("home/pybridge")
CONFIG, KEY = MOD / "pybridge.cfg", MOD / SERVER_FILE
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")


def contents():
    return {path: path.read_bytes() for path in HOME.rglob("[!.]*") if path.is_file()}


def test_a_second_install_keeps_the_edits_the_endpoint_and_the_game():
    Path("mine.so").write_bytes(Engine().find_game_module().read_bytes() + b"mine")
    run("mod", "install", HOME, "--endpoint", "ipc:///run/private", "--game-module", "mine.so")
    CONFIG.write_bytes(CONFIG.read_bytes() + b'set sv_hostname "caf\xe9"\r\n// set pb_endpoint x')
    before = contents()
    assert run_json("mod", "install", HOME)["endpoint"] == "ipc:///run/private"
    assert contents() == before
    install_mod(HOME, endpoint="tcp://localhost:1234")
    assert CONFIG.read_bytes() == before[CONFIG].replace(
        b"ipc:///run/private", b"tcp://127.0.0.1:1234"
    )


def test_the_default_is_behind_the_users_own_keys():
    assert not install_mod(HOME).has_own_keys
    assert KEY.read_bytes().split()[2] == own_keys(CONTROLLER_FILE).public
    folder = Path(os.environ["XDG_CONFIG_HOME"], "pybridge/keys")
    assert not any(path.stat().st_mode & 0o077 for path in (KEY, folder, *folder.iterdir()))
    install_mod(HOME, endpoint="ipc:///run/private")
    assert not KEY.exists()


@pytest.mark.parametrize("asked", [{"keys": True}, {"endpoint": "tcp://controller.example:1"}])
def test_keys_of_its_own_are_fresh_and_then_kept(asked):
    install_mod(HOME)
    assert install_mod(HOME, **asked).has_own_keys
    keys = read_keys(KEY)
    assert keys.peer == read_keys(MOD / CONTROLLER_FILE).public != own_keys(CONTROLLER_FILE).public
    (MOD / CONTROLLER_FILE).unlink()
    assert install_mod(HOME).has_own_keys
    assert read_keys(KEY) == keys


def test_an_install_of_the_last_release_is_upgraded():
    MOD.mkdir(parents=True)
    for name in ("qagame.so", f"qagame{os.uname().machine}.so", "pybridge_room.pk3"):
        (MOD / name).write_bytes(b"older, with pb_endpoint")
    shutil.copy(Engine().find_game_module(), MOD / "stock.so")
    CONFIG.write_text('set vm_game 0\nset pb_endpoint "tcp://127.0.0.1:1234"\n')
    assert install_mod(HOME).address.endpoint == "tcp://127.0.0.1:1234"
    assert KEY.exists()
    assert (MOD / "qagame.so").read_bytes().startswith(b"\x7fELF")
    assert not list(MOD.glob("*.pk3"))


@pytest.mark.parametrize("name", ["pybridge/qagame.so", "baseq3/pybridge_room.pk3"])
def test_a_file_that_is_not_ours_stops_the_install(name):
    (HOME / name).parent.mkdir(parents=True)
    (HOME / name).write_text("mine")
    with pytest.raises(PybridgeError, match="would be replaced"):
        install_mod(HOME)
    assert contents() == {HOME / name: b"mine"}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"game_module": Path("qagame.qvm")}, "a .qvm cannot be wrapped"),
        ({"endpoint": "tcp://*:1234"}, "cannot connect"),
        ({"endpoint": "tcp://0.0.0.0:1234"}, "cannot connect"),
        ({"endpoint": 'ipc://a";quit'}, "not an endpoint"),
    ],
)
def test_what_no_server_could_use_is_refused(given, message):
    Path("qagame.qvm").write_bytes(b"\x44\x14\x72\x12")
    with pytest.raises(PybridgeError, match=message):
        install_mod(HOME, **given)
    assert not HOME.exists()


def test_an_ipc_path_is_made_absolute(monkeypatch):
    home = HOME.absolute()
    monkeypatch.chdir("/usr")
    assert install_mod(home, endpoint="ipc://lib/../s").address.endpoint == "ipc:///usr/s"


@as_root
def test_root_gives_the_mod_to_the_servers_user_and_keys_to_the_one_who_called_sudo(monkeypatch):
    for folder, owner in (("games", 1234), ("admin", 2345)):
        Path(folder).mkdir()
        os.chown(folder, owner, owner)
    admin = pwd.struct_passwd(("admin", "", 2345, 2345, "", str(Path("admin").absolute()), ""))
    monkeypatch.setattr(pwd, "getpwuid", {2345: admin}.get)
    monkeypatch.setenv("SUDO_UID", "2345")
    monkeypatch.delenv("XDG_CONFIG_HOME")
    install_mod(Path("games/server.oa"))
    assert {path.stat().st_uid for path in Path("games").rglob("*")} == {1234}
    assert {path.stat().st_uid for path in Path("admin").rglob("*")} == {2345}
    assert Path("admin/.config/pybridge/keys", CONTROLLER_FILE).exists()
