"""The `limegate` command. Each command imports what it needs, so that --help answers at once."""

import argparse
import sys
import webbrowser
from collections.abc import Callable, Collection
from pathlib import Path

from harness.configuration import add_options, configure
from harness.errors import LimegateError, SettingsError
from harness.scoring.specs import architectures, is_trained_here
from harness.settings import DataSettings, Settings

Command = Callable[[argparse.Namespace, Settings], None]


def train(_: argparse.Namespace, settings: Settings) -> None:
    """train the paper's models now, so that the gate finds them ready"""
    names = settings.model or tuple(architectures())
    if others := [name for name in names if not is_trained_here(name, settings)]:
        raise SettingsError(f"limegate trains {', '.join(architectures())}, but not {others[0]}.")
    from harness.scoring.load import load_model

    for name in names:
        load_model(name, settings)
        print(f"{name} is ready.")


def report(arguments: argparse.Namespace, settings: Settings) -> None:
    """build the last run's Allure report, as one HTML file"""
    from harness.report.allure_page import build

    page = build(settings.report_dir)
    print(f"The report is {page}")
    if arguments.open:
        webbrowser.open(page.as_uri())


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="limegate",
        description="A release gate for toxicity models. The gate itself is: pytest robustness_tests --model NAME",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(command: Command, options: Collection[str]) -> argparse.ArgumentParser:
        sub = commands.add_parser(command.__name__, help=command.__doc__, description=command.__doc__)
        sub.set_defaults(command=command)
        add_options(sub.add_argument, options)
        return sub

    add(train, ["model", *DataSettings.model_fields, "device"])
    add(report, ["report_dir"]).add_argument("--open", action="store_true", help="show it in the browser")
    return parser


def main() -> None:
    arguments = _parser().parse_args()
    try:
        arguments.command(arguments, configure(vars(arguments), Path.cwd()).settings)
    except LimegateError as error:
        sys.exit(f"limegate: {error}")
