import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pybridge.analysis.interval import mean_interval, ratio_interval, share_interval
from pybridge.analysis.likeness import style_distances, style_of
from pybridge.analysis.sample import Sample
from pybridge.analysis.usage import count_usage, prune
from pybridge.arena.loop import play_batch
from pybridge.arena.match import Stock, versus
from pybridge.arena.terms import Terms
from pybridge.results import Detail
from support import random_agents

# Pairs: 00, 02, 20 in the first match; 22 in the second, where a death breaks the chain.
USAGE = count_usage(np.array([[0, 0, 2, 0], [2, 2, -1, 1]]), rules=4)


def test_the_statistics_of_section_7():
    assert USAGE.usage == pytest.approx(np.array([3, 1, 3, 0]) / 7)
    assert (USAGE.reflexivity, USAGE.transitivity) == (0.5, 0.5)
    assert USAGE.sigma == pytest.approx(19 / 49 - 1 / 4)
    assert USAGE.cooccurrence(np.array([2, 0])).tolist() == [[0.25, 0.25], [0.25, 0.25]]
    assert USAGE.cooccurrence_rows() == USAGE.cooccurrence(np.arange(4)).tolist()


@pytest.mark.parametrize(
    ("top", "kept"), [(None, [0, 2]), (3, [0, 1, 2]), (1, [0]), (9, [0, 1, 2, 3])]
)
def test_pruning_keeps_the_most_used_rules(top, kept):
    (agent,) = random_agents(1, rules=4)
    pruned = prune(agent, USAGE, top=top)
    assert np.array_equal(pruned.commands, agent.commands[kept])
    assert np.array_equal(pruned.situations.grids, agent.situations.grids[kept])


@given(st.lists(st.integers(-7000, 7000), min_size=2, max_size=50, unique=True))
def test_the_interval_is_students(values):
    interval = mean_interval(values)
    wanted = stats.ttest_1samp(values, 0).confidence_interval()
    assert (interval.low, interval.high) == pytest.approx(wanted)


@given(st.integers(0, 200), st.integers(0, 200))
def test_the_interval_of_a_share_is_wilsons(count, rest):
    interval = share_interval(count, count + rest + 1)
    wanted = stats.binomtest(count, count + rest + 1).proportion_ci(method="wilson")
    assert (interval.low, interval.high) == pytest.approx(wanted)


@pytest.mark.parametrize(("matches", "swing"), [(8, 0.0), (16, 0.5), (96, 0.5)])
def test_the_interval_of_a_ratio_holds_the_true_ratio_19_times_in_20(matches, swing):
    rng = np.random.default_rng(0)
    luck = np.exp(rng.normal(0, swing, (1000, matches)))  # a map that suits one side
    intervals = map(ratio_interval, rng.poisson(12 * luck), rng.poisson(6 / luck))
    assert 0.93 <= np.mean([each.low <= 2 <= each.high for each in intervals]) < 0.995


@pytest.mark.parametrize(
    ("above", "below", "text"),
    [
        ([0, 0], [0, 0], r"–"),
        ([4], [2], r"2\.0"),
        ([9] * 8, [0] * 8, r"∞ \(1\d\.\d to ∞\)"),
        ([0] * 8, [9] * 8, r"0\.0 \(0\.0 to 0\.1\)"),
        ([4] * 8, [2] * 8, r"2\.0 \(1\.0 to 4\.\d\)"),
    ],
)
def test_a_ratio_with_zeros_or_no_spread(above, below, text):
    assert re.fullmatch(text, f"{ratio_interval(above, below):.1f}")


def test_a_bot_is_more_like_itself_than_a_random_agent_is(arena):
    def style(player, seeds):
        matches = [versus(Terms(), player, Stock(), seed) for seed in seeds]
        return style_of(Sample.of(play_batch(arena, matches, Detail.EVERYTHING)).states)

    model = style(Stock(), range(4))
    own, other = (style(player, range(4, 8)) for player in (Stock(), random_agents(1)[0]))
    assert 2 * style_distances(own, model)["mean"] < style_distances(other, model)["mean"]
