import re
import subprocess

import pytest

from pybridge.arena.engine.install import MAP_PACKAGES, Engine, open_pack
from pybridge.arena.terms import DEATHMATCH_MAPS, FLAG_MAPS
from support import ROOT


@pytest.mark.game
@pytest.mark.parametrize("recipe", ["scripts/setup.sh", "docker/Dockerfile"])
def test_each_way_to_install_brings_the_same_build_of_every_usual_map(recipe):
    packages = set(re.findall(r"openarena-0\d\d-\w+", (ROOT / recipe).read_text()))
    assert packages >= set(MAP_PACKAGES.split())
    owners = {}
    for path in Engine().all_packs():  # a later pack overrides an earlier one
        owner = subprocess.check_output(["dpkg", "-S", path.resolve()], text=True).split(":")[0]
        with open_pack(path) as pack:
            owners |= dict.fromkeys(map(str.lower, pack.namelist()), owner)
    names = [name for maps in (*DEATHMATCH_MAPS, *FLAG_MAPS) for name in maps]
    assert {owners[f"maps/{name}.{kind}"] for name in names for kind in ("bsp", "aas")} <= packages
