"""Whether a mimic is nearest to its own role model, on a map that neither has played."""

from pybridge.agent.file import CHAMPION, OURS, load_agent
from pybridge.agent.tactics.styles import styles_of
from pybridge.analysis.likeness import style_distances
from pybridge.analysis.scores import Evaluation
from pybridge.arena.match import Player, Stock
from pybridge.arena.terms import DEATHMATCH_MAPS, Terms
from pybridge.learn.manner import Manner
from pybridge.learn.mimic import WATCHED
from pybridge.recording import joined, recording_bytes, recording_of
from pybridge.studies.lab import Cell, Findings, Lab, Table, share_over
from pybridge.training.evaluation import observe, record_stock
from pybridge.training.watching import with_grid

# Several maps, so that every weapon is seen.
LESSON = Terms("duel", map=("am_galmevish", "oa_dm6", "q3dm6ish", "oa_dm4", "oa_dm1"), seconds=120)
EXAM = Terms("duel", map=DEATHMATCH_MAPS.test[0])
RECORDED_MINUTES, EXAM_MATCHES = 10, 24
SETTINGS = {"final": {"score_matches": 1}}  # the exam takes the place of the score


def mimic(lab: Lab) -> Findings:
    champion = load_agent(OURS + CHAMPION)
    styles = styles_of(champion)
    models: dict[str, Player] = {"Sarge": Stock()} | {n: styles[n] for n in ("brawler", "sniper")}

    def examine(player: Player, seed: int) -> tuple[Manner, Evaluation]:
        minutes = (lab.matches or EXAM_MATCHES) * EXAM.minutes
        watched = with_grid(player, WATCHED)
        results = observe(lab.pool, EXAM, watched, Stock(), minutes=minutes, seed=seed)
        traces = [result.trace for result in results if result.trace]
        return Manner(recording_of(traces, WATCHED, "")), Evaluation(results, EXAM.seconds or 0)

    players: dict[str, Player] = {CHAMPION: champion}
    for name, model in models.items():
        watched = with_grid(model, WATCHED)
        parts = record_stock(lab.pool, LESSON, watched, minutes=RECORDED_MINUTES, seed=1)
        lab.files.write(file := f"mimic-{name}.npz", recording_bytes(joined(parts)))
        settings = {"method": "mimic", "recording": lab.folder / file, "duel": {"map": LESSON.map}}
        first, *_ = lab.repeats(f"mimic-{name}", settings | SETTINGS, 1)
        players[f"mimic of {name}"] = first.champion

    originals = [examine(model, seed=2)[0].shares() for model in models.values()]
    rows: list[list[Cell]] = []
    for name, player in players.items():
        manner, score = examine(player, seed=3)
        distances = [style_distances(manner.shares(), each)["mean"] for each in originals]
        still = share_over(score.part([number]).still for number in range(len(score.matches)))
        rows.append([name, *distances, still, score.longest_still])
    formats = dict.fromkeys(models, ".2f") | {"still": ".2%", "longest": ".1f"}
    title = f"Distance from each role model on {EXAM.map} (total variation; 0 is alike)"
    yield Table(title, ["agent", *models, "still", "longest"], rows, formats)
