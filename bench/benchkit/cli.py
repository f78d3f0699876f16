"""Parse the command line, run one measure, and turn its outcome into an exit status."""

import argparse
import math
import signal
from collections.abc import Callable
from pathlib import Path

from benchkit import (
    callers,
    freshness,
    history,
    inferred,
    labels,
    lookups,
    moments,
    obtain,
    questions,
    ranking,
    recall,
    routes,
    speed,
    tools,
    trace,
    unused,
)
from benchkit.fit import folds, gain, gate, rules, sources
from benchkit.fit import measure as fit
from benchkit.oracle import truth
from benchkit.report import BenchError, progress
from benchkit.scale import parts, workload
from benchkit.scale.stage import Stage
from benchkit.tools import CODEGRAPH, NPM, OURS, RG, Tool

FAILED = 2
INTERRUPTED = 130


def main() -> int:
    args = _parser().parse_args()
    # These must unwind like Ctrl-C does, or a peer's background process would outlive the run.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        args.measure(args)
    except (BenchError, OSError) as error:
        progress(f"error: {error}")
        return FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def _speed(args: argparse.Namespace) -> None:
    speed.measure(_tools(args), args.rounds, args.index_rounds)


def _scale(args: argparse.Namespace) -> None:
    corpus = args.corpus or obtain.openjdk()
    asked = workload.load(args.queries, corpus)
    ours = tools.load(OURS, args.binary)
    floor = obtain.parse_floor(args.floor) if "index" in args.parts else None
    with Stage(corpus, asked, ours, floor, args.tools, args.rounds, args.index_rounds) as stage:
        parts.measure(stage, args.parts)


def _find(args: argparse.Namespace) -> None:
    asked = ranking.load_questions(args.questions, args.corpus)[:: args.every]
    modes = [args.mode] if args.mode else list(ranking.MODES)
    answers = ranking.measure(_tools(args), asked, args.corpus, modes)
    if args.details:
        ranking.write_details(answers, args.details)


def _lookups(args: argparse.Namespace) -> None:
    lookups.measure(_tools(args), args.corpus, args.queries, args.seed)


def _questions(args: argparse.Namespace) -> None:
    print(questions.draw(args.repository, args.base, args.count), end="")


def _fit(args: argparse.Namespace) -> None:
    chosen = sources.load(args.histories, args.sets, args.count)
    fit.run(tools.load(OURS, args.binary), chosen, args.fixed, args.penalty)


def _freshness(args: argparse.Namespace) -> None:
    freshness.measure(_tools(args), args.sample)


def _gain(args: argparse.Namespace) -> None:
    chosen = [sources.from_history(it, args.count) for it in args.histories]
    gain.measure(tools.load(OURS, args.binary), chosen)


def _history(args: argparse.Namespace) -> None:
    history.measure(tools.load(OURS, args.binary), args.repository, args.rounds)


def _labels(args: argparse.Namespace) -> None:
    labels.measure(tools.load(OURS, args.binary), args.set, args.repository)


def _failures(args: argparse.Namespace) -> None:
    moments.failures(tools.load(OURS, args.binary), args.set)


def _rules(args: argparse.Namespace) -> None:
    moments.rules(tools.load(OURS, args.binary), args.prompts)


def _fit_rules(args: argparse.Namespace) -> None:
    print(rules.weights_file(args.clones), end="")


def _recall(args: argparse.Namespace) -> None:
    answers = recall.measure(_tools(args), [args.set] if args.set else list(recall.CORPORA))
    if args.details:
        recall.write_details(answers, args.details)
    if args.floor:
        recall.check_floor([it for it in answers if it.tool == OURS], args.floor)


def _tasks(args: argparse.Namespace) -> None:
    answers = recall.measure_tasks(tools.load(OURS, args.binary), args.set, args.corpus)
    if args.details:
        recall.write_details(answers, args.details)


def _fit_recall(args: argparse.Namespace) -> None:
    gate.measure(tools.load(OURS, args.binary), args.set)


def _callers(args: argparse.Namespace) -> None:
    chosen = _tools(args)
    known = truth.load(args.language, args.corpus)
    symbols = callers.sample(known, args.symbols, args.seed)
    results = callers.measure(chosen, known, symbols, args.corpus)
    if args.details:
        callers.write_details(results, args.corpus, args.details)


def _trace(args: argparse.Namespace) -> None:
    flows = trace.load_flows(args.flows, args.corpus)
    trace.measure(_tools(args), flows, args.corpus, args.rounds)


def _inferred(args: argparse.Namespace) -> None:
    labels = inferred.load_labels(args.labels) if args.labels else {}
    (ours,) = _tools(args)
    inferred.measure(ours, args.corpus, labels, args.sample, args.seed)


def _routes(args: argparse.Namespace) -> None:
    ours = tools.load(OURS, args.binary)
    routes.measure(ours, args.corpus, args.listing, args.sample, args.seed)


def _unused(args: argparse.Namespace) -> None:
    unused.measure(tools.load(OURS, args.binary), args.corpus, args.sample, args.seed)


def _tools(args: argparse.Namespace) -> list[Tool]:
    return [tools.load(name, args.binary) for name in args.tools]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("bench/run", description="Measure coldstart beside its peers.")
    measures = parser.add_subparsers(metavar="MEASURE", required=True)

    sub = measures.add_parser("speed", help="time indexing and queries on Django's source")
    _add_tools(sub, [OURS, NPM, CODEGRAPH, RG])
    _add_count(sub, "--rounds", 5, "turns each tool takes at the queries")
    _add_count(sub, "--index-rounds", 1, "times each tool builds its first index")
    sub.set_defaults(measure=_speed)

    sub = measures.add_parser("scale", help="time the index, queries, hooks and MCP on OpenJDK")
    sub.add_argument(
        "corpus", type=Path, nargs="?", metavar="CORPUS_DIR", help="default: download OpenJDK 17"
    )
    _add_tools(sub, [OURS, NPM, CODEGRAPH], otherwise="codegraph for mcp, 2.3.2 for hooks")
    sub.add_argument(
        "--parts",
        type=_subset(list(parts.ALL)),
        default=parts.USUAL,
        metavar="A,B",
        help=f"any of {','.join(parts.ALL)} (default: {','.join(parts.USUAL)})",
    )
    sub.add_argument(
        "--queries",
        type=Path,
        default=workload.OPENJDK,
        metavar="FILE",
        help="what to ask of another Java tree (default: bench/scale/openjdk.json)",
    )
    sub.add_argument("--floor", type=Path, metavar="PATH", help="parse_floor (default: build it)")
    _add_count(sub, "--rounds", 11, "timed runs of each query; hooks and MCP get three times that")
    _add_count(sub, "--index-rounds", 1, "times each first index is built")
    sub.set_defaults(measure=_scale)

    sub = measures.add_parser("find", help="score rankings on a question set")
    sub.add_argument("questions", type=Path, metavar="SET.jsonl", help="one question a line")
    sub.add_argument("corpus", type=Path, metavar="CORPUS_DIR", help="the tree they are about")
    _add_tools(sub, [OURS, NPM, CODEGRAPH])
    _add_count(sub, "--every", 1, "ask only every Nth question")
    sub.add_argument("--mode", choices=ranking.MODES, help="the field to ask with (default: both)")
    sub.add_argument("--details", type=Path, metavar="FILE", help="write each ranking as JSONL")
    sub.set_defaults(measure=_find)

    sub = measures.add_parser("questions", help="print a question set drawn from a git history")
    sub.add_argument("repository", type=Path, metavar="GIT_DIR", help="a clone with its history")
    sub.add_argument("base", metavar="COMMIT", help="the corpus; questions come from later commits")
    _add_count(sub, "--count", 80, "the most questions to draw")
    sub.set_defaults(measure=_questions)

    _add_fit(measures.add_parser("fit", help="refit the weights of find's second pass"))

    sub = measures.add_parser("lookups", help="ask for symbols by name, and for error messages")
    sub.add_argument("corpus", type=Path, metavar="CORPUS_DIR", help="a repository's root")
    _add_tools(sub, [OURS])
    _add_count(sub, "--queries", 200, "queries of each kind")
    sub.add_argument("--seed", type=int, default=1, metavar="S", help="of the sample (default: 1)")
    sub.set_defaults(measure=_lookups)

    sub = measures.add_parser("freshness", help="check note labels across a Django upgrade")
    _add_tools(sub, [OURS, NPM])
    _add_count(sub, "--sample", 300, "functions that get a note")
    sub.set_defaults(measure=_freshness)

    sub = measures.add_parser("gain", help="score find with a repository's history and without")
    sub.add_argument("histories", nargs="+", metavar="GIT_DIR[@COMMIT]", help="as for fit")
    _add_binary(sub)
    _add_count(sub, "--count", 120, "the most questions to draw from each history")
    sub.set_defaults(measure=_gain)

    sub = measures.add_parser("history", help="time the index, find and why with a long history")
    sub.add_argument("repository", type=Path, metavar="GIT_DIR", help="a clone with its history")
    _add_binary(sub)
    _add_count(sub, "--rounds", 31, "rounds of each query")
    sub.set_defaults(measure=_history)

    sub = measures.add_parser("labels", help="score stale and broken against judged notes")
    sub.add_argument("set", type=Path, metavar="SET_DIR", help="holds notes.json and truth.json")
    sub.add_argument("repository", type=Path, metavar="GIT_DIR", help="a clone with its history")
    _add_binary(sub)
    sub.set_defaults(measure=_labels)

    sub = measures.add_parser("failures", help="score the notes that failed commands bring")
    sub.add_argument("set", type=Path, metavar="SET_DIR", help="has notes.json and outputs.jsonl")
    _add_binary(sub)
    sub.set_defaults(measure=_failures)

    sub = measures.add_parser("rules", help="score which prompts are taken for lasting rules")
    sub.add_argument("prompts", type=Path, metavar="SET.jsonl", help="one prompt a line")
    _add_binary(sub)
    sub.set_defaults(measure=_rules)

    sub = measures.add_parser("fit-rules", help="print the weights that tell a rule from a task")
    sub.add_argument("clones", type=Path, nargs="+", metavar="GIT_DIR", help="for commit messages")
    sub.set_defaults(measure=_fit_rules)

    sub = measures.add_parser("recall", help="score the notes that the prompt hook injects")
    _add_tools(sub, [OURS, NPM])
    sub.add_argument("--set", choices=list(recall.CORPORA), help="the set to use (default: all)")
    sub.add_argument("--details", type=Path, metavar="FILE", help="write each answer as JSONL")
    sub.add_argument(
        "--floor",
        type=float,
        nargs=3,
        metavar=("PRECISION", "HIT_RATE", "SILENCE"),
        help="fail below these, in per cent",
    )
    sub.set_defaults(measure=_recall)

    sub = measures.add_parser("tasks", help="score recall at the prompt and over the whole task")
    sub.add_argument("set", type=Path, metavar="SET_DIR", help="has notes.json and prompts.jsonl")
    sub.add_argument("corpus", type=Path, metavar="GIT_DIR", help="a clone, at the set's commit")
    _add_binary(sub)
    sub.add_argument("--details", type=Path, metavar="FILE", help="write each answer as JSONL")
    sub.set_defaults(measure=_tasks)

    sub = measures.add_parser("fit-recall", help="refit the weights of recall at a prompt")
    sub.add_argument(
        "--set", type=Path, nargs=2, action="append", required=True, metavar=("SET_DIR", "GIT_DIR")
    )
    _add_binary(sub)
    sub.set_defaults(measure=_fit_recall)

    sub = measures.add_parser("callers", help="compare callers with a type checker's")
    sub.add_argument("language", choices=list(truth.LANGUAGES), help="decides the oracle")
    sub.add_argument("corpus", type=Path, metavar="CORPUS_DIR", help="a repository's root")
    _add_tools(sub, [OURS, NPM, CODEGRAPH])
    _add_count(sub, "--symbols", 200, "symbols to sample")
    sub.add_argument("--seed", type=int, default=1, metavar="S", help="of the sample (default: 1)")
    sub.add_argument("--details", type=Path, metavar="FILE", help="write each error as JSONL")
    sub.set_defaults(measure=_callers)

    sub = measures.add_parser("trace", help="score call paths on a set of flows")
    sub.add_argument("flows", type=Path, metavar="FLOWS.jsonl", help="one flow a line")
    sub.add_argument("corpus", type=Path, metavar="CORPUS_DIR", help="the tree they are about")
    _add_tools(sub, [OURS, CODEGRAPH])
    _add_count(sub, "--rounds", 5, "timed runs of each flow")
    sub.set_defaults(measure=_trace)

    sub = measures.add_parser("inferred", help="sample inferred links and report their precision")
    sub.add_argument("corpus", type=Path, metavar="CORPUS_DIR", help="a repository's root")
    _add_tools(sub, [OURS])
    sub.add_argument("--labels", type=Path, metavar="FILE", help="one labelled link a line")
    _add_count(sub, "--sample", 40, "links to sample")
    sub.add_argument("--seed", type=int, default=1, metavar="S", help="of the sample (default: 1)")
    sub.set_defaults(measure=_inferred)

    sub = measures.add_parser("routes", help="score routes, and sample the tests linked to them")
    sub.add_argument("corpus", type=Path, metavar="CORPUS_DIR", help="an application's root")
    sub.add_argument("--listing", type=Path, metavar="FILE", help="one of its routes a line")
    _add_binary(sub)
    _add_count(sub, "--sample", 40, "links to sample")
    sub.add_argument("--seed", type=int, default=1, metavar="S", help="of the sample (default: 1)")
    sub.set_defaults(measure=_routes)

    sub = measures.add_parser("unused", help="search the text for symbols that show no use")
    sub.add_argument("corpus", type=Path, metavar="CORPUS_DIR", help="a repository's root")
    _add_binary(sub)
    _add_count(sub, "--sample", 100, "symbols to sample")
    sub.add_argument("--seed", type=int, default=1, metavar="S", help="of the sample (default: 1)")
    sub.set_defaults(measure=_unused)
    return parser


def _add_fit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "histories",
        nargs="*",
        metavar="GIT_DIR[@COMMIT]",
        help="a clone, and the commit to ask about (default: one that enough fixes follow)",
    )
    parser.add_argument(
        "--set",
        dest="sets",
        type=Path,
        nargs=2,
        action="append",
        default=[],
        metavar=("SET.jsonl", "CORPUS_DIR"),
        help="a ready question set and its tree; may be repeated",
    )
    _add_binary(parser)
    _add_count(parser, "--count", 80, "the most questions to draw from each history")
    parser.add_argument(
        "--penalty",
        type=_positive,
        default=1.0,
        metavar="X",
        help="how hard the weights are pulled towards zero (default: 1)",
    )
    parser.add_argument(
        "--fixed",
        type=lambda text: text.split(",") if text else [],
        default=folds.JUDGED,
        metavar="A,B",
        help=f"signals that keep their weights (default: {','.join(folds.JUDGED)})",
    )
    parser.set_defaults(measure=_fit)


def _add_binary(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--binary", type=Path, metavar="PATH", help="our binary (default: make a release build)"
    )


def _add_tools(parser: argparse.ArgumentParser, known: list[str], otherwise: str = "") -> None:
    """Without the flag every tool runs, unless `otherwise` says how the measure chooses."""
    _add_binary(parser)
    parser.add_argument(
        "--tools",
        type=_subset(known),
        default=None if otherwise else known,
        metavar="A,B",
        help=f"any of {','.join(known)} (default: {otherwise or 'all'})",
    )


def _subset(known: list[str]) -> Callable[[str], list[str]]:
    def subset(text: str) -> list[str]:
        names = text.split(",")
        if not set(names) <= set(known):
            raise argparse.ArgumentTypeError(f"choose from {','.join(known)}")
        return [name for name in known if name in names]

    return subset


def _positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("must be above 0")
    return float(text)


def _add_count(parser: argparse.ArgumentParser, flag: str, default: int, meaning: str) -> None:
    def count(text: str) -> int:
        if int(text) < 1:
            raise argparse.ArgumentTypeError("must be at least 1")
        return int(text)

    parser.add_argument(
        flag, type=count, default=default, metavar="N", help=f"{meaning} (default: {default})"
    )
