"""Evolution that starts from a recorded player and never changes the grids (second paper)."""

from collections.abc import Callable

from numpy.random import Generator

from pybridge.errors import PybridgeError
from pybridge.learn.paper import Evolution, PaperStrategy
from pybridge.learn.population import Population, RuleList, mutate_commands
from pybridge.recording import Recording


class ImitationStrategy(PaperStrategy):
    def __init__(
        self, shape: RuleList, evolution: Evolution, recording: Callable[[], Recording]
    ) -> None:
        """The recording is asked for only at the start, so a run resumes without it."""
        super().__init__(shape, evolution)
        self._recording = recording

    def first_population(self, count: int, rng: Generator) -> Population:
        recording, wanted = self._recording(), self.shape.sensor
        if (recorded := recording.sensor) != wanted:
            raise PybridgeError(
                f"The recording's grid is {recorded.size} cells over {recorded.width:g} units, and "
                f"the settings ask for {wanted.size} over {wanted.width:g}. Under [agent], set "
                f"grid_size = {recorded.size} and grid_width = {recorded.width:g}, or record again."
            )
        drawn = rng.integers(0, len(recording), (count, self.shape.rules))
        return Population(recording.grids[drawn], recording.commands[drawn])

    def mutate(self, children: Population, rng: Generator) -> Population:
        chance, turn = self.evolution.mutation, self.evolution.turn_mutation
        commands = mutate_commands(children.commands, rng, chance=chance, turn=turn)
        return children._replace(commands=commands)
