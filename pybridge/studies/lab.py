"""What studies are made of: runs that are trained once and kept, scores, and tables."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from matplotlib.figure import Figure

from pybridge.agent.file import AnyAgent
from pybridge.analysis.interval import Interval, mean_interval
from pybridge.analysis.plots import render
from pybridge.analysis.runs import Run
from pybridge.analysis.scores import Evaluation
from pybridge.arena.match import Player
from pybridge.arena.seeds import Purpose, match_seeds
from pybridge.arena.terms import Terms
from pybridge.errors import PybridgeError
from pybridge.ownership import OwnedFiles
from pybridge.training import loop
from pybridge.training.config import Raw, merged
from pybridge.training.evaluation import evaluate_on
from pybridge.training.methods import strategy_for
from pybridge.training.pool import Pool
from pybridge.training.run_folder import RunFolder

Cell = str | int | float | Interval

log = logging.getLogger("pybridge")


class Table(msgspec.Struct):
    title: str
    header: list[str]
    rows: list[list[Cell]]
    formats: dict[str, str] = msgspec.field(default_factory=dict)  # by column; else as damage

    def text_rows(self) -> list[list[str]]:
        def text(column: str, cell: Cell) -> str:
            plain = isinstance(cell, str | int)
            return str(cell) if plain else format(cell, self.formats.get(column, "+.0f"))

        return [list(map(text, self.header, row)) for row in self.rows]

    def markdown(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.text_rows()]
        return f"{self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


Findings = Iterator[Table | Figure]


def over(values: Iterable[float]) -> Interval:
    return mean_interval(list(values))


def share_over(values: Iterable[float]) -> Interval:
    """For values from 0 to 1, whose mean cannot lie outside either."""
    share = over(values)
    if share.low is None or share.high is None:
        return share
    return Interval(share.mean, max(0.0, share.low), min(1.0, share.high))


def best_of(runs: Sequence[Run]) -> Run:
    return max(runs, key=lambda run: run.summary.net.mean)


def median_of(runs: Sequence[Run]) -> Run:
    return sorted(runs, key=lambda run: run.summary.net.mean)[len(runs) // 2]


@dataclass(frozen=True)
class Lab:
    """`runs`, `generations` and `matches`, where given, replace each study's own numbers."""

    folder: Path
    pool: Pool
    runs: int | None = None
    generations: int | None = None
    matches: int | None = None

    @property
    def files(self) -> OwnedFiles:
        return OwnedFiles(self.folder)

    def prepare(self, studies: Iterable[str]) -> None:
        """Refuses now what `publish` would refuse after all the work."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise PybridgeError(
                f"Cannot make the folder {self.folder}: {error.strerror}. Choose another --out."
            ) from None
        for name in studies:
            figures = [path.name for path in self.folder.glob(f"{name}-[1-9].png")]
            self.files.check([f"{name}.md", f"{name}.json", *figures])

    def repeats(self, name: str, settings: Raw, count: int) -> list[Run]:
        return [self._run(name, settings, seed) for seed in range(1, (self.runs or count) + 1)]

    def _run(self, name: str, settings: Raw, seed: int) -> Run:
        folder = RunFolder(self.folder / "runs" / f"{name}-{seed}")
        settings = merged(settings, {"seed": seed, "arena": self.pool.spec.name})
        if self.generations:
            settings = merged(settings, {"generations": self.generations})
        if self.matches:
            final = {"play_off_matches": self.matches, "score_matches": self.matches}
            settings = merged(settings, {"final": final})
        config = loop.settle_config(folder, settings, resume=True, source=name)
        summary = loop.train(config, folder, self.pool, resume=True)
        log.info("%s: %s", folder.path.name, f"{summary.net}")
        return folder.read_run()

    def finalists(self, run: Run) -> Sequence[AnyAgent]:
        checkpoint = RunFolder(Path(run.path)).read_checkpoint()
        return strategy_for(checkpoint.config).finalists(checkpoint.state) if checkpoint else []

    def seeds(self, count: int) -> list[int]:
        """Fresh ones: an agent picked for its run's score must not be scored on the same."""
        return match_seeds(Purpose.EVALUATION, self.matches or count, 1)

    def score(
        self, terms: Terms, player: Player, opponent: Player, matches: int = 100
    ) -> Evaluation:
        return evaluate_on(self.pool, terms, player, opponent, self.seeds(matches))

    def publish(self, name: str, findings: Findings) -> list[Table]:
        """Writes NAME.md, NAME.json, and the figures as NAME-1.png and so on."""
        parts = list(findings)
        tables = [part for part in parts if isinstance(part, Table)]
        for number, figure in enumerate((p for p in parts if isinstance(p, Figure)), start=1):
            self.files.write(f"{name}-{number}.png", render(figure, "png"))
        self.files.write(f"{name}.md", "\n".join(t.markdown() for t in tables))
        self.files.write(f"{name}.json", msgspec.json.encode(tables))
        return tables
