"""The `limegate` command. It only calls the functions, and imports little, so that --help answers at once."""

import argparse
import shlex
import shutil
import sys
import webbrowser
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from harness import api
from harness.cache import PARTS, cache_dir, entries, writing
from harness.errors import LimegateError, SettingsError
from harness.settings import DEFAULT_DATASET, DataSettings, Settings
from harness.settings.command_line import add_options, as_typed, given_options, one_value
from harness.settings.configuration import configure
from harness.settings.specs import architectures, is_trained_here, spec_of

Command = Callable[[argparse.Namespace, Settings], None]


def _keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    return {"model": None} | given_options(vars(arguments))


def init(arguments: argparse.Namespace, _: Settings) -> None:
    """add the gate and a commented policy to this repository"""
    from harness.scaffold import initialise

    print(*initialise(Path.cwd(), arguments.github), sep="\n")
    print("Next: pytest robustness_tests --model MODEL --dataset FILE")


def explain(arguments: argparse.Namespace, _: Settings) -> None:
    """print a model's score and LIME weights for one text"""
    print(api.explain(text=arguments.text, **_keywords(arguments)))


def attack(arguments: argparse.Namespace, _: Settings) -> None:
    """attack one text, and print the weights before and after"""
    print(api.attack(text=arguments.text, **_keywords(arguments)))


def cache(arguments: argparse.Namespace, _: Settings) -> None:
    """show what is stored between runs, or clear it"""
    print(cache_dir())
    for part, holds in PARTS.items():
        if {part, "all"} & set(arguments.clear):
            _clear(part)
        size = sum(path.stat().st_size for path in (cache_dir() / part).rglob("*") if path.is_file())
        print(f"  {part:<11}{size / 1e6:9,.1f} MB  {holds}")


def _clear(part: str) -> None:
    from harness.data import public

    downloads = [cache_dir() / part / one.path for one in (public.DAVIDSON, public.MHS, public.HATECHECK)]
    with writing(cache_dir() / part):
        for path in downloads if part == "datasets" else entries(part):
            if path.is_dir():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)


def train(_: argparse.Namespace, settings: Settings) -> None:
    """train the paper's models now, so that the gate finds them ready"""
    names = settings.model or tuple(architectures())
    if others := [name for name in names if not is_trained_here(name, settings)]:
        raise SettingsError(f"limegate trains {', '.join(architectures())}, but not {others[0]}.")
    from harness.scoring.load import load_model
    from harness.scoring.rows import Rows

    rows = Rows(settings)
    for name in names:
        load_model(name, settings, rows)
        print(f"{name} is ready.")


def harden(arguments: argparse.Namespace, settings: Settings) -> None:
    """put a model behind a normaliser, and train it on the attacks that get through"""
    own = {key: one_value(key, values) for key in ("output", "rounds") if (values := getattr(arguments, key))}
    print(hardened := api.harden(**own, **_keywords(arguments)))
    gate = ["pytest", "robustness_tests", "--model", str(hardened.folder)]
    gate += as_typed(vars(arguments), {*DataSettings.model_fields, "clean", "trust_remote_code"} - {"split"})
    if settings.split:  # the model may have seen all of the split that it was hardened on
        gate += ["--split", "YOUR-TEST-SPLIT"]
    if not settings.dataset:
        gate += ["--dataset", settings.for_model(settings.only_model).train_on or DEFAULT_DATASET]
    print(f"Next: {shlex.join(gate)}")


def export(arguments: argparse.Namespace, _: Settings) -> None:
    """write adversarial training rows, for a model that you train elsewhere"""
    count = api.export(file=arguments.file, **_keywords(arguments))
    print(f"Wrote {count:,} edited rows, and their originals, to {arguments.file}.")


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

    add(init, []).add_argument("--github", action="store_true", help="also add a GitHub Actions job")
    serving = ["model", "decision_threshold", "harmful_outputs", "multi_label", "max_length", "clean"]
    one_model = [*serving, "trust_remote_code", "dataset", "train_on", "seed", "device"]
    add(explain, [*one_model, "explainer"]).add_argument("text")
    add(attack, [*one_model, "explainer", "recipe", "query_budget", "judge"]).add_argument("text")
    attacking = {*one_model, *DataSettings.model_fields, "recipe", "examples", "query_budget", "judge"}
    hardening = add(harden, attacking)
    hardening.add_argument("--output", type=Path, action="append", help="a new folder (default: hardened/NAME)")
    hardening.add_argument("--rounds", type=int, action="append", metavar="N", help="default: 3")
    add(export, attacking).add_argument("file", type=Path, help="a new .jsonl file")
    add(cache, []).add_argument(
        "--clear", choices=[*PARTS, "all"], action="append", default=[], help="delete this part"
    )
    add(train, ["model", *DataSettings.model_fields, "device"])
    add(report, ["report_dir"]).add_argument("--open", action="store_true", help="show it in the browser")
    return parser


def main() -> None:
    arguments = _parser().parse_args()
    try:
        settings = configure(given_options(vars(arguments)), Path.cwd()).settings
        for name in settings.model if arguments.command in (explain, attack, train, harden, export) else ():
            spec_of(name, settings)
        arguments.command(arguments, settings)
    except LimegateError as error:
        sys.exit(f"limegate: {error}")
