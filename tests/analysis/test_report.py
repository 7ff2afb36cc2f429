import gzip
import json
import re
import shutil
from base64 import b64decode
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from msgspec import structs
from playwright.sync_api import sync_playwright

import pybridge
from pybridge.agent.file import load_agent
from pybridge.agent.tactics import REASONS
from pybridge.analysis.comparison import Entrant, entrants_of, grouped
from pybridge.analysis.habits import CHOICES
from pybridge.analysis.interval import Interval
from pybridge.analysis.report import match_page, report_page
from pybridge.analysis.sample import named
from pybridge.analysis.words import choice_words
from pybridge.arena.factory import ArenaSpec
from pybridge.arena.loop import play_batch
from pybridge.arena.match import Stock, versus
from pybridge.arena.room import Room
from pybridge.arena.terms import Terms
from pybridge.results import Detail
from pybridge.training.run_folder import RunFolder
from support import ROOT, small

NAME = "<img src=x onerror=alert(1)> $\\oops$ " + "長い名前" * 12
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "color_scheme": "dark"}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
# Steps through a match, and notes what is said and how many shots reach the canvas.
WATCH = """() => {
  const [slider, world] = ["[type=range]", ".world"].map((s) => document.querySelector(s));
  const context = world.getContext("2d");
  let shots = 0;
  context.stroke = () => (shots += context.strokeStyle === ORANGE);
  context.drawImage = context.fill = context.fillText = context.strokeText = () => {};
  return Array.from({ length: Number(slider.max) + 1 }, (_, time) => {
    [shots, slider.value] = [0, time];
    slider.dispatchEvent(new Event("input"));
    const rows = [...document.querySelectorAll("dd")];
    return { shots, ...Object.fromEntries(rows.map((d) => [d.className, d.firstChild.data])) };
  });
}"""


def old_run(method):
    return RunFolder(ROOT / "tests/formats/v1" / method).read_run()


def data_of(page):
    return json.loads(gzip.decompress(b64decode(re.search(r'/gzip">([^<]+)', page)[1])))


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


@pytest.fixture
def visit(browser):
    """Opens a page, which must make no request, raise no error and fit the screen's width."""
    pages, trouble = [], []

    def open_page(text, screen):
        path, page = Path("page.html").absolute(), browser.new_page(**screen)
        path.write_text(text)
        for event in ("pageerror", "dialog", "console"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda asked: asked.url == path.as_uri() or trouble.append(asked))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
        page.close()
    assert not trouble


def check_the_controls(page):
    page.wait_for_selector(".ready")
    slider, world = page.locator("[type=range]"), page.locator(".world")
    slider.scroll_into_view_if_needed()
    box, before = slider.bounding_box(), world.evaluate("canvas => canvas.toDataURL()")
    assert box["width"] > 280
    page.mouse.move(box["x"] + 8, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.up()
    time = int(slider.input_value())
    assert time == pytest.approx(int(slider.get_attribute("max")) / 2, abs=3)
    assert world.evaluate("canvas => canvas.toDataURL()") != before
    page.keyboard.press("ArrowRight")
    page.locator(".forward").click()
    assert page.locator("output").inner_text() == f"0:{(time + 2) / 10:04.1f}"
    page.locator(".play").click()
    page.wait_for_function(
        "time => document.querySelector('[type=range]').value > time", arg=time + 2
    )
    event = page.locator(".events button").last
    event.click()
    assert event.inner_text().startswith(page.locator("output").inner_text())
    assert page.locator(".play").inner_text() == "Play"


def check_shots_and_rules(frames, states, rules):
    states = named(states, "state")
    shots = states["fired"][1:] * states["alive"][:-1]
    assert shots[:, 0].any() and [frame["shots"] for frame in frames] == shots.sum(1).tolist()
    assert ["fires" in frame.get("does", "") for frame in frames] == (shots[:, 0] > 0).tolist()
    stated = [frame.get("rule", "none").partition(":")[0] for frame in frames]
    assert stated == [str(rule) if rule >= 0 else "none" for rule in rules]
    return shots[:, 0] > 0


@pytest.mark.browser
@pytest.mark.engine
@pytest.mark.parametrize(("mode", "screen"), [("duel", PHONE), ("ctf", DESKTOP)])
def test_each_shot_and_reason_of_a_match_is_the_stored_decisions(visit, played, mode, screen):
    match, result = played(mode)
    page = visit(match_page(match, result, ArenaSpec(), name=NAME), screen)
    assert page.locator("h1").inner_text().startswith(NAME)
    if mode == "duel":
        check_the_controls(page)
    page.wait_for_selector(".ready")
    assert ("follows seat 6: Bot 6" in page.locator(".terms").inner_text()) == (mode == "ctf")
    frames, own = page.evaluate(WATCH), result.trace.worlds["own"]
    states = np.roll(result.trace.states, -result.trace.seat, axis=1)
    assert np.array_equal(named(states, "state")["x"][:, 0], own["x"])
    fired = check_shots_and_rules(frames, states, result.credit.rules)
    # The game's own count of ammunition dates the shots too.
    spent = (np.diff(own["ammo"], axis=0) < 0).any(1) & (own["alive"][1:] * own["alive"][:-1] > 0)
    assert spent.any() and fired[spent].all()
    for frame, reasons, alive in zip(frames, result.credit.reasons, own["alive"], strict=False):
        words = (choice_words(names[reasons[REASONS.index(c)]]) for c, names in CHOICES.items())
        said = [frame.get(row) for row in ("goal", "weapon", "looks")]
        assert said == (list(words) if alive else [None] * 3)


@pytest.mark.browser
def test_a_paper_runs_shots_are_drawn_beside_the_rules_that_fired_them(visit):
    pybridge.train("run", small(arena="mock", duel={"seconds": 20}), workers=1)
    run, page = (
        RunFolder(Path("run")).read_run(),
        visit(Path("run/report.html").read_text(), DESKTOP),
    )
    check_the_controls(page)
    frames = page.evaluate(WATCH)
    fired = check_shots_and_rules(frames, run.sample.states[0], run.sample.rules[0])
    assert all(frames[time]["rule"].endswith("fire") for time in np.flatnonzero(fired))
    assert "fire" in page.locator(".rules").inner_text()
    first, second = run.usage().ranking()[:2]
    title = page.locator(".matrix td").nth(1).get_attribute("title")
    assert re.fullmatch(rf"Rule {first} \(.+\), then rule {second} \(.+\)", title)


@pytest.mark.browser
def test_eleven_runs_can_be_told_apart_on_a_phone(visit):
    paper = old_run("paper")
    runs = [replace(paper, path=f"{number}/run") for number in range(9)]
    page = visit(report_page([*runs, replace(paper, path=NAME), old_run("coevolution")]), PHONE)
    labels = page.locator(".champion bdi").all_inner_texts()
    assert labels == [*(f"{number}/run" for number in range(9)), NAME, "coevolution"]
    stock, rivals = page.locator("h2:text('Training') + div .chart").all()
    assert {str(n) for n in range(1, 11)} <= set(stock.locator("svg").text_content().split())
    assert "Against a scripted player at skill 1" in stock.inner_text()
    assert "Against the other population" in rivals.inner_text()
    page.locator("a", has_text="coevolution").tap()
    page.wait_for_selector("#run-11 .ready")
    assert page.locator(".ready").count() == 1


class Runner(pybridge.Policy):
    sensor = pybridge.Sensor(size=5, whole_game=True)

    def decide(self, seen):
        return {"forward": 1, "turn": 9, "attack": 1}


@pytest.mark.browser
@pytest.mark.engine
def test_any_player_has_a_replay(visit):
    players = {Runner(): "does", Stock(): "senses", load_agent("room-champion"): "rule"}
    terms = Terms(mode="ffa", map="oa_dm4", seconds=3, players=3)
    with closing(ArenaSpec().open()) as arena:
        for player, row in players.items():
            match = versus(terms, player, Stock("Major"), seed=1)
            (result,) = play_batch(arena, [match], Detail.EVERYTHING)
            page = visit(match_page(match, result, ArenaSpec(), name="it"), PHONE)
            page.wait_for_selector(".ready")
            assert row in page.evaluate(WATCH)[0]
            assert "Major 3" in page.locator(".scores").inner_text()


def test_only_runs_of_like_terms_are_ranked_or_charted_together():
    base = old_run("paper")
    settings, terms = base.settings, base.duel
    better = replace(base, summary=structs.replace(base.summary, net=Interval(9999, None, None)))
    unlike = [
        replace(base, duel=structs.replace(terms, map="oa_dm4")),
        replace(base, duel=structs.replace(terms, room=Room(size=2048))),
        replace(base, duel=structs.replace(terms, weapon="railgun")),
        replace(base, settings={**settings, "opponent": {"bots": ["Sarge"], "skill": 4}}),
        *[replace(base, settings={**settings, "arena": "live"})] * 2,
    ]
    entrants = entrants_of([base, better, *unlike])
    for key in (Entrant.score_key, Entrant.training_key):
        assert [len(group) for group in grouped(entrants, key)] == [2, 1, 1, 1, 1, 1, 1]
    assert len({(each.scored_in, each.opponent) for each in entrants}) == 6
    page = report_page([base, better, unlike[0]])
    assert re.findall(r'href="#run-(\d)"', page) == ["2", "1", "3"]


@pytest.mark.browser
def test_a_live_runs_page_draws_no_room(visit):
    run = old_run("paper")
    assert data_of(report_page([run]))["maps"]["room"]["plan"]
    page = report_page([replace(run, settings={**run.settings, "arena": "live"})])
    assert [each["plan"] for each in data_of(page)["maps"].values()] == [None]
    assert "bare room" not in page and "at skill" not in page
    visit(page, DESKTOP).wait_for_selector(".ready")


@pytest.mark.engine
def test_a_whole_game_run_reports_its_frags_by_map_from_its_folder_alone(monkeypatch):
    maps = ["oa_dm4", "oa_dm1"]
    settings = {
        **{"generations": 1, "duel": {"mode": "duel", "map": maps, "seconds": 5}},
        "tactics": {"trials": 1, "candidates": 4},
        "final": {"play_off_matches": 2, "score_matches": 2, "seconds": 30},
    }
    pybridge.train("run", settings, workers=1)
    monkeypatch.setenv("PYBRIDGE_DATA", "missing")
    run = RunFolder(Path("run")).read_run()
    page = report_page([run])
    assert f"<b>{run.score.frags} : {run.score.rival_frags}</b> frags" in page
    assert "30-second duels" in page and "200 ms late" in page
    assert all(f"<th>{name}<td>" in page and data_of(page)["maps"][name]["plan"] for name in maps)
    # A default run keeps 20 minutes.
    many = replace(run.sample, matches=run.sample.matches * 20)
    assert len(report_page([replace(run, sample=many)])) < 5_000_000
