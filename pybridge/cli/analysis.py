"""`pybridge analyze`, `prune`, `report` and `experiment`."""

from pathlib import Path
from typing import Any, get_args

import click

from pybridge.choices import StudyName
from pybridge.cli import options, output

TOP_ROWS = 10
minutes_option = click.option(
    "--minutes",
    type=options.MINUTES,
    default=20,
    show_default=True,
    help="Game time to count over.",
)


@click.command()
@click.argument("agent")
@minutes_option
@options.config_option
@options.match_options
def analyze(agent: str, minutes: int, **given: Any) -> None:
    """Count which of AGENT's rules fire, and which follows which."""
    from pybridge.agent.file import load_agent, rule_fields
    from pybridge.training.evaluation import measure_usage

    shared, rules = options.Shared(**given), load_agent(agent)
    duel, stock = shared.terms()
    with shared.pool() as pool, output.progress(pool, "Playing", minutes * 60 // duel.seconds):
        usage = measure_usage(pool, duel, rules, stock, minutes=minutes, seed=shared.match_seed)
    top = list(zip(usage.pairs[:TOP_ROWS].tolist(), usage.chances.tolist(), strict=False))
    if shared.as_json:
        output.print_json(
            {
                "reflexivity": usage.reflexivity,
                "transitivity": usage.transitivity,
                "sigma": usage.sigma,
                "deviation": usage.deviation,
                "usage": usage.usage.tolist(),
                "cooccurrence": usage.cooccurrence_rows(),
                "transitions": [{"from": a, "to": b, "probability": p} for (a, b), p in top],
            }
        )
        return
    click.echo(
        f"{minutes} minutes against {output.name_of(stock, '')} ({output.terms_of(duel, pool)})\n"
        f"{(usage.usage > 0).sum()} of {len(rules)} rules fired. "
        f"Reflexivity {usage.reflexivity:.0%}, transitivity {usage.transitivity:.0%}, "
        f"sigma {usage.sigma:.3f}, "
        f"standard deviation {usage.deviation:.3f}.\n"
    )
    keys = ["forward", "right", "turn", "attack"]
    output.print_table(
        ["rule", "share", *keys],
        [
            [
                rule,
                f"{usage.usage[rule]:.1%}",
                *(f"{rule_fields(rules, rule)[k]:.3g}" for k in keys),
            ]
            for rule in usage.ranking()[:TOP_ROWS]
        ],
    )
    click.echo()
    output.print_table(["transition", "share"], [[f"{a} -> {b}", f"{p:.1%}"] for (a, b), p in top])


@click.command()
@click.argument("agent")
@click.option("--out", type=options.FILE, required=True, help="The pruned agent to write.")
@click.option("--top", type=click.IntRange(1), help="Keep this many of the most used rules.")
@click.option("--above-mean", is_flag=True, help="Keep the rules used more than the mean.")
@minutes_option
@click.option(
    "--matches", type=options.MATCHES, default=100, show_default=True, help="For each score."
)
@options.force_option
@options.config_option
@options.match_options
def prune(
    agent: str,
    out: Path,
    top: int | None,
    above_mean: bool,
    minutes: int,
    matches: int,
    force: bool,
    **given: Any,
) -> None:
    """Keep AGENT's most used rules, and score it before and after."""
    from pybridge.agent.file import load_agent, save_agent
    from pybridge.analysis.usage import prune as keep_most_used
    from pybridge.arena.seeds import Purpose, match_seeds
    from pybridge.training.evaluation import evaluate_on, measure_usage

    if above_mean == bool(top):
        raise click.UsageError("Give either --top N or --above-mean.")
    shared, whole = options.Shared(**given), load_agent(agent)
    duel, stock = shared.terms()
    options.check_output(out, force=force)
    seeds = match_seeds(Purpose.EVALUATION, matches, shared.match_seed)
    total = minutes * 60 // duel.seconds + 2 * matches
    with shared.pool() as pool, output.progress(pool, "Playing", total):
        usage = measure_usage(pool, duel, whole, stock, minutes=minutes, seed=shared.match_seed)
        pruned = keep_most_used(whole, usage, top=top)
        before, after = (evaluate_on(pool, duel, each, stock, seeds) for each in (whole, pruned))
    save_agent(pruned, out)
    change = after.lead_over(before)
    if shared.as_json:
        output.print_json(
            {"rules": len(pruned), "before": before.net, "after": after.net, "difference": change}
        )
        return
    click.echo(
        f"Net damage a minute against {output.name_of(stock, '')} ({output.terms_of(duel, pool)})"
    )
    rows = [["before", len(whole), f"{before.net}"], ["after", len(pruned), f"{after.net}"]]
    output.print_table(["", "rules", "net (95% interval)"], [*rows, ["change", "", f"{change}"]])
    click.echo(f"Wrote {out}.")


@click.command()
@click.argument("runs", nargs=-1, required=True, type=options.PATH)
@click.option("--out", type=options.FILE, default="report.html", show_default=True)
@options.force_option
@options.json_option
def report(runs: tuple[Path, ...], out: Path, force: bool, as_json: bool) -> None:
    """Write one HTML page that compares finished runs."""
    from pybridge.analysis.report import is_report, write_report
    from pybridge.training.run_folder import RunFolder

    options.check_output(out, force=force or is_report(out))
    write_report([RunFolder(path).read_run() for path in runs], out)
    if as_json:
        output.print_json({"report": str(out)})
    else:
        click.echo(f"Wrote {out}.")


@click.command()
@click.argument("name", type=options.choice(*get_args(StudyName), "all"), metavar="NAME")
@click.option("--out", type=options.PATH, default="studies", show_default=True)
@click.option(
    "--runs", type=click.IntRange(1, 1000), help="Runs per setup, if not the study's own."
)
@click.option("--generations", type=click.IntRange(1), help="Per run, if not the study's own.")
@click.option("--matches", type=options.MATCHES, help="Per score, if not the study's own.")
@options.together(options.arena_option, options.workers_option, options.scheduler_option)
@options.engine_options
@options.json_option
def experiment(
    name: str,
    out: Path,
    runs: int | None,
    generations: int | None,
    matches: int | None,
    **given: Any,
) -> None:
    """Run a study, or continue it where it stopped. Studies share the runs in --out.

    \b
    The papers:  table3, weights, coevolution, imitation, pruning, ladder
    Ours:        online, targets, ingredients, maps
    Every one:   all
    """
    from pybridge.studies import STUDIES
    from pybridge.studies.lab import Lab

    shared, results = options.Shared(**given), {}
    with shared.pool() as pool, output.progress(pool, "Studying", None):
        lab = Lab(out, pool, runs=runs, generations=generations, matches=matches)
        for study, conduct in STUDIES.items():
            if name in (study, "all"):
                results[study] = lab.publish(study, conduct(lab))
    if shared.as_json:
        output.print_json(results)
        return
    for table in (table for tables in results.values() for table in tables):
        click.echo(f"\n{table.title}")
        output.print_table(table.header, table.text_rows())
    click.echo(f"\nTables and figures are in {out}.")
