"""`pybridge analyze`, `prune` and `report`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pybridge.cli import options, output

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from pybridge.agent.file import AnyAgent
    from pybridge.analysis.usage import RuleUsage
    from pybridge.arena.match import Stock
    from pybridge.arena.terms import Terms
    from pybridge.training.pool import Pool

TOP_ROWS = 10
USUAL_MINUTES = 20
minutes_option = click.option(
    "--minutes",
    type=options.MINUTES,
    help=f"Game time to count over. Default: {USUAL_MINUTES}, or a match on each map.",
)


def _agent_and_terms(word: str, shared: options.Shared) -> tuple[AnyAgent, Terms, Stock]:
    """What is learnt here may shape an agent, so the test maps are never the default."""
    from msgspec import structs

    from pybridge.agent.file import load_agent
    from pybridge.arena.terms import maps_for

    if options.names_code(word):
        raise click.UsageError(
            f"{word} is code, and has no rules to count. Give an agent file or a run, "
            "or see it play with `pybridge evaluate --replay FILE.html`."
        )
    agent = load_agent(word)
    terms, stock = shared.terms(agent)
    if terms.whole_game and not shared.settings().get("duel", {}).get("map"):
        terms = structs.replace(terms, map=maps_for(terms.mode).training)
    return agent, terms, stock


def _reasons(
    pool: Pool, terms: Terms, agent: AnyAgent, stock: Stock, minutes: int, seed: int
) -> list[NDArray[np.int16]]:
    from pybridge.results import Detail
    from pybridge.training.evaluation import observe

    results = observe(pool, terms, agent, stock, minutes=minutes, seed=seed, detail=Detail.RULES)
    return [result.credit.reasons for result in results if result.credit]


def _minutes_for(minutes: int | None, terms: Terms) -> int:
    """By default every map is played at least once."""
    return minutes or max(USUAL_MINUTES, len(terms.maps) * (terms.seconds or 0) // 60)


@click.command()
@click.argument("agent")
@minutes_option
@options.config_option
@options.match_options
def analyze(agent: str, minutes: int | None, **given: Any) -> None:
    """Count which of AGENT's rules fire, and which follows which.

    For a whole-game agent, also show its goals, weapons and tables, on the training maps.
    """
    from msgspec import structs

    from pybridge.agent.tactics import Tactician
    from pybridge.analysis.habits import choice_shares
    from pybridge.analysis.usage import count_usage
    from pybridge.analysis.words import counted
    from pybridge.training.evaluation import matches_in

    shared = options.Shared(**given)
    player, terms, stock = _agent_and_terms(agent, shared)
    minutes = _minutes_for(minutes, terms)
    with shared.pool() as pool, output.progress(pool, "Playing", matches_in(minutes, terms)):
        reasons = _reasons(pool, terms, player, stock, minutes, shared.match_seed)
    usage = count_usage([match[:, 0] for match in reasons], len(player))
    terms, tactics = structs.replace(terms, map=terms.maps[: len(reasons)]), {}
    if isinstance(player, Tactician):
        tactics = {"choices": choice_shares(reasons), "tables": player.tables()}
    if shared.as_json:
        output.print_json(_usage_fields(usage) | {"maps": terms.maps} | tactics)
        return
    played = counted(round(len(reasons) * terms.minutes, 1), "minute")
    click.echo(f"{played} against {output.name_of(stock, '')} ({output.terms_of(terms, pool)})")
    if tactics:
        _print_tactics(**tactics)
    _print_usage(player, usage)


def _transitions(usage: RuleUsage) -> list[tuple[list[int], float]]:
    return list(zip(usage.pairs[:TOP_ROWS].tolist(), usage.chances.tolist(), strict=False))


def _usage_fields(usage: RuleUsage) -> dict[str, object]:
    return {
        "reflexivity": usage.reflexivity,
        "transitivity": usage.transitivity,
        "sigma": usage.sigma,
        "deviation": usage.deviation,
        "usage": usage.usage.tolist(),
        "cooccurrence": usage.cooccurrence_rows(),
        "transitions": [
            {"from": a, "to": b, "probability": p} for (a, b), p in _transitions(usage)
        ],
    }


def _print_tactics(
    choices: dict[str, dict[str, float]], tables: dict[str, dict[str, float]]
) -> None:
    from textwrap import fill

    from pybridge.agent.tactics import WEAPONS
    from pybridge.analysis.words import FOOTWORK

    def print_list(title: str, values: dict[str, float], spec: str) -> None:
        pairs = ", ".join(f"{name}={value:{spec}}" for name, value in values.items())
        lines = fill(f"{title:8}{pairs}", 100, subsequent_indent=" " * 8)
        click.echo(lines.replace("=", " "))

    click.echo("\nIts choices, by share of its time alive:")
    for choice, shares in choices.items():
        print_list(choice, shares, ".1%")
    click.echo("\nIts tables:")
    weapons = {name: table for name, table in tables.items() if name in WEAPONS}
    for name in (name for name in tables if name not in weapons):
        print_list(name, tables[name], ".3g")
    click.echo()
    rows = [[name, *(f"{v:.3g}" for v in table.values())] for name, table in weapons.items()]
    output.print_table(["weapon", *next(iter(weapons.values()))], rows)
    click.echo(f"\n{fill(FOOTWORK, 100)}")


def _print_usage(agent: AnyAgent, usage: RuleUsage) -> None:
    from pybridge.agent.file import rule_fields

    click.echo(
        f"{(usage.usage > 0).sum()} of {len(agent)} rules fired. "
        f"Reflexivity {usage.reflexivity:.0%}, transitivity {usage.transitivity:.0%}, "
        f"sigma {usage.sigma:.3f}, "
        f"standard deviation {usage.deviation:.3f}.\n"
    )
    keys = [key for key in rule_fields(agent, 0) if key not in ("senses", "grid")]
    rows = [
        [rule, f"{usage.usage[rule]:.1%}", *(f"{rule_fields(agent, rule)[k]:.3g}" for k in keys)]
        for rule in usage.ranking()[:TOP_ROWS]
    ]
    output.print_table(["rule", "share", *keys], rows)
    click.echo()
    rows = [[f"{a} -> {b}", f"{chance:.1%}"] for (a, b), chance in _transitions(usage)]
    output.print_table(["transition", "share"], rows)


@click.command()
@click.argument("agent")
@click.option("--out", type=options.FILE, required=True, help="The pruned agent to write.")
@click.option("--top", type=click.IntRange(1), help="Keep at most this many, the most used.")
@click.option("--above-mean", is_flag=True, help="Keep the rules used more than the mean.")
@minutes_option
@click.option(
    "--matches", type=options.MATCHES, help="For each score. Default: 100, or 96 of the whole game."
)
@options.force_option
@options.config_option
@options.match_options
def prune(
    agent: str,
    out: Path,
    top: int | None,
    above_mean: bool,
    minutes: int | None,
    matches: int | None,
    force: bool,
    **given: Any,
) -> None:
    """Keep AGENT's most used rules, and score it before and after.

    A whole-game agent keeps its tables, and is scored in frags, on the training maps.
    """
    from pybridge.agent.file import save_agent
    from pybridge.analysis.interval import mean_interval
    from pybridge.analysis.usage import count_usage
    from pybridge.analysis.usage import prune as keep_most_used
    from pybridge.arena.seeds import Purpose, match_seeds
    from pybridge.ownership import check_output
    from pybridge.training.evaluation import evaluate_pairs, matches_in, usual_matches

    if above_mean == bool(top):
        raise click.UsageError("Give either --top N or --above-mean.")
    shared = options.Shared(**given)
    whole, terms, stock = _agent_and_terms(agent, shared)
    check_output(out, force=force)
    minutes = _minutes_for(minutes, terms)
    seeds = match_seeds(Purpose.EVALUATION, matches or usual_matches(terms), shared.match_seed)
    total = matches_in(minutes, terms) + 2 * len(seeds)
    with shared.pool() as pool, output.progress(pool, "Playing", total):
        reasons = _reasons(pool, terms, whole, stock, minutes, shared.match_seed)
        usage = count_usage([match[:, 0] for match in reasons], len(whole))
        pruned = keep_most_used(whole, usage, top=top)
        before, after = evaluate_pairs(pool, terms, [(whole, stock), (pruned, stock)], seeds)
    save_agent(pruned, out)

    net = {"before": before.net, "after": after.net, "difference": after.lead_over(before)}
    gains = [b - a for a, b in zip(before.frag_leads, after.frag_leads, strict=True)]
    frags = {"before": before.frag_ratio, "after": after.frag_ratio, "lead": mean_interval(gains)}
    if shared.as_json:
        output.print_json({"rules": len(pruned), **net, "frags": frags})
        return
    against = f"against {output.name_of(stock, '')} ({output.terms_of(terms, pool)})"
    scores = ("before", len(whole), before), ("after", len(pruned), after)
    if terms.whole_game:
        click.echo(f"{len(seeds)} matches each {against}")
        rows = [[*row, f"{s.frags} : {s.rival_frags}", f"{s.frag_ratio:.2f}"] for *row, s in scores]
        output.print_table(["", "rules", "frags", "ratio (95% interval)"], rows)
        click.echo(f"Its lead in frags a match changes by {frags['lead']:+.1f}.")
    else:
        click.echo(f"Net damage a minute {against}")
        rows = [*([*row, f"{s.net}"] for *row, s in scores), ["change", "", f"{net['difference']}"]]
        output.print_table(["", "rules", "net (95% interval)"], rows)
    click.echo(f"Wrote {out}.")


@click.command()
@click.argument("runs", nargs=-1, required=True, type=options.PATH)
@click.option("--out", type=options.FILE, default="report.html", show_default=True)
@options.force_option
@options.json_option
def report(runs: tuple[Path, ...], out: Path, force: bool, as_json: bool) -> None:
    """Write one HTML page that compares finished runs."""
    from pybridge.analysis.report import report_page
    from pybridge.files import write_atomically
    from pybridge.ownership import check_output
    from pybridge.training.run_folder import RunFolder

    check_output(out, force=force)
    write_atomically(out, report_page([RunFolder(path).read_run() for path in runs]))
    if as_json:
        output.print_json({"report": str(out)})
    else:
        click.echo(f"Wrote {out}.")
