from itertools import pairwise
from pathlib import Path

import pytest

from pybridge import PybridgeError
from pybridge.arena.seeds import Purpose, match_seeds
from pybridge.training.config import build_config, read_settings

CLEAN = """method = "paper"
generations = 60
[duel]
mode = "deathmatch"
[opponent]
bots = ["Major"]
[agent]
grid_width = 900.0
"""


def config_of(text):
    Path("settings.toml").write_bytes(text.encode())
    return build_config(read_settings(Path("settings.toml")))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.title(),
        CLEAN.replace("grid_width", "grid-width"),
        CLEAN.replace("900.0", "900").replace("60", "60.0"),
        CLEAN.replace('["Major"]', '"Major"'),
    ],
)
def test_settings_as_people_type_them_read_like_clean_ones(text):
    assert config_of(text) == config_of(CLEAN)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("generation = 3", "did you mean 'generations'"),
        ("duel.weapon = 'shotgn'", "did you mean 'shotgun'"),
        ("agent.grid_size = 14", "grid_size must be odd"),
        ("agent.grid_size = 65", "agent.grid_size"),
        ("agent.sigma = nan", "agent.sigma"),
        ("evolution.mutation = 1.5", "evolution.mutation"),
        ("opponent.skill = 6", "opponent.skill"),
        ("duel.room.columns = [{x = 450}]", "from the walls"),
        ("agent = {rules = 20000, grid_size = 63}", "200 million cells"),
        ("credit.rate = 1", "no effect on method paper"),
        ("version = 2", "Upgrade pybridge"),
        ("generations 3", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named(line, words):
    with pytest.raises(PybridgeError, match=words):
        config_of(f'method = "paper"\n{line}')


def test_the_papers_method_has_the_papers_numbers():
    config = build_config({"method": "paper"})
    assert (config.generations, config.evolution.parents, config.evolution.offspring) == (
        72,
        10,
        50,
    )
    assert (config.agent.rules, config.agent.grid_size, config.duel.seconds) == (100, 15, 60)


def test_no_two_purposes_share_a_seed():
    ranges = [match_seeds(purpose, 2000, 1) for purpose in Purpose]
    assert all(max(low) < min(high) for low, high in pairwise(ranges))
    assert match_seeds(Purpose.EVALUATION, 10, 1) == ranges[0][:10]


def test_a_run_in_real_time_closes_with_few_matches_unless_told_otherwise():
    assert build_config({"arena": "live"}).final.score_matches == 5
    assert build_config({"arena": "live", "final": {"score_matches": 50}}).final.score_matches == 50
