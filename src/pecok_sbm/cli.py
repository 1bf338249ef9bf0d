"""The command `pecok-sbm`. Each subcommand imports what it needs, so that --help is quick."""

import argparse
import logging
import os
import sys
from pathlib import Path


def main(arguments: list[str] | None = None) -> int:
    parser = _parser()
    given, passed_on = parser.parse_known_args(arguments)
    if passed_on and given.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(passed_on)}")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("pecok_sbm").setLevel(logging.INFO)
    try:
        return _dispatch(given, passed_on)
    except BrokenPipeError:  # the reader has had enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, OSError) as error:
        print(f"pecok-sbm: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1


def _dispatch(given: argparse.Namespace, passed_on: list[str]) -> int:
    if given.command == "recover":
        from pecok_sbm.networks.command import recover_file

        recover_file(given)
    elif given.command == "replay":
        from pecok_sbm.study.replay import replay

        report, agrees = replay(given.study, given.id.partition(",")[0])
        print(report)
        return 0 if agrees else 1
    else:
        from pecok_sbm.study import commands

        if given.command == "run":
            commands.run(passed_on)
        elif given.command == "plan":
            print(commands.plan(given.config, given.cores))
        else:
            print(commands.init() if given.command == "init" else commands.schema())
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pecok-sbm", description="Find communities, and study when that succeeds."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    add = command("recover", "find the communities of a graph, and write them as CSV").add_argument
    add("graph", type=Path, help="an edge list, or a .gml, .graphml or .mtx file")
    add("-k", "-K", type=int, help="the number of communities (default: estimate it)")
    add(
        "--method", default="pecok-dc", type=str.lower, help="default: pecok-dc, for uneven degrees"
    )
    add("-o", "--output", type=Path, help="write here, not to standard output")
    add("--truth", type=Path, metavar="FILE", help="score against a file of node and group")
    add("--truth-attribute", metavar="NAME", help="score against an attribute of the nodes")
    add("--plot", type=Path, metavar="FILE", help="draw the sorted matrix beside the solution")
    add("--tol", type=float, default=1e-4, help="the solver's tolerance (default: 1e-4)")
    add("--seed", type=int, default=0)

    command("init", "write a starter config and a Slurm profile in this folder")
    add = command(
        "plan", "show a study's cells, jobs, stored trials and expected time"
    ).add_argument
    add("config", type=Path, nargs="?", default=Path("config/config.yaml"))
    add("--configfile", type=Path, dest="config", default=argparse.SUPPRESS, help="the same")
    add("--cores", type=int, default=os.cpu_count(), help="default: this host's")
    runner = command("run", "run a study in this folder; other options go to Snakemake")
    runner.usage = "pecok-sbm run [CONFIG] [SNAKEMAKE OPTION ...]"
    add = command("replay", "rebuild one trial, and recheck its witness").add_argument
    add("study", help="the study's name")
    add("id", help="the trial's id in results/<study>/trials.csv, or its whole row")
    command("schema", "print the JSON schema of a config")
    return parser
