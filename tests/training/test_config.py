from itertools import pairwise
from pathlib import Path

import pytest

from pybridge import PybridgeError
from pybridge.arena.seeds import Purpose, match_seeds
from pybridge.arena.terms import Terms, maps_for
from pybridge.training.config import build_config, match_terms, read_settings
from pybridge.training.methods import matches_a_generation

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
        ("Version = 4", "Upgrade pybridge"),
        ("duel.players = 4", "sparring has 2 players"),
        ("duel.level = 3", "level has no effect"),
        ("duel.mode = 'ctf'", "Choose --method tactics, or --mode deathmatch"),
        ("duel = 3", "duel"),
        ("duel.map = [3]", "duel.map"),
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


def test_the_whole_game_in_real_time_takes_under_an_hour_and_names_no_test_map():
    config = build_config({"arena": "live", "method": "tactics"})
    assert matches_a_generation(config) * config.generations * config.duel.minutes < 60
    assert config.final_terms == config.duel


@pytest.mark.parametrize(
    ("settings", "method"),
    [
        ({}, "tactics"),
        ({"duel": {"map": "oa_dm1"}}, "tactics"),
        ({"duel": {"mode": "ffa", "map": "room"}}, "tactics"),
        ({"arena": "mock"}, "credit"),
        ({"arena": "live"}, "credit"),
        ({"duel": {"mode": "Sparring"}}, "credit"),
        ({"duel": {"map": ["Room"]}}, "credit"),
        ({"duel": {"weapon": "railgun"}}, "credit"),
        ({"duel": {"room": {"size": 800}}}, "credit"),
        ({"duel": Terms(seconds=10)}, "credit"),
        ({"credit": {"rate": 1}}, "credit"),
        ({"lattice": {"class": "paper"}}, "credit"),
    ],
)
def test_the_method_that_settings_imply(settings, method):
    config = build_config(settings)
    assert (config.method, config.duel.whole_game) == (method, method == "tactics")


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        ({"method": "tactics", "duel": {"mode": "sparring"}}, "or --method credit"),
        ({"arena": "mock", "duel": {"mode": "duel"}}, "--arena mock. Leave that out"),
    ],
)
def test_what_cannot_go_together_is_refused_with_the_fix(settings, fix):
    with pytest.raises(PybridgeError, match=fix):
        build_config(settings)


@pytest.mark.parametrize("method", ["tactics", "custom"])
@pytest.mark.parametrize("duel", [{"mode": "duel"}, {"mode": "ctf", "map": []}, Terms("team")])
def test_no_default_trains_on_a_test_map(method, duel):
    config = build_config({"method": method, "duel": duel})
    assert (config.duel.maps, config.final_terms.maps) == maps_for(config.duel.mode)
    assert (config.final.score_matches, config.final_terms.seconds) == (96, 300)


def test_a_run_on_the_users_maps_is_scored_on_them():
    assert build_config({"duel": {"map": "oa_dm1"}}).final_terms.maps == ("oa_dm1",)


def test_a_strategy_of_ones_own_keeps_the_rooms_terms():
    assert build_config({"method": "custom"}).final_terms == Terms()


def test_commands_that_only_play_take_no_terms_of_training():
    assert match_terms({}, whole_game=True)[0] == Terms("duel")
    assert match_terms({})[0] == Terms()
    assert match_terms({"method": "paper"}, whole_game=True)[0] == Terms("sparring")


def test_paths_are_relative_to_the_file_or_to_home(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    Path("in").mkdir()
    Path("in/s.toml").write_text(
        'duel.map = ["~/a.pk3", "../b.PK3:one", "oa_dm1"]\ntactics.start = "~/run"'
    )
    config = build_config(read_settings(Path("in/s.toml")))
    assert config.duel.maps == (f"{tmp_path}/home/a.pk3", f"{tmp_path}/b.PK3:one", "oa_dm1")
    assert config.tactics.start == f"{tmp_path}/home/run"


def test_a_start_that_could_mean_two_agents_is_refused():
    assert config_of('tactics.start = "champion"').tactics.start == "pybridge:champion"
    Path("champion").mkdir()
    with pytest.raises(PybridgeError, match=r'"pybridge:champion" or "\./champion"'):
        config_of('tactics.start = "champion"')
    assert config_of('tactics.start = "./champion"').tactics.start == str(Path.cwd() / "champion")
