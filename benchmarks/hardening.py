"""DistilBERT on the tweets before and after `limegate harden`, under attacks that it was not trained on."""

import argparse
import json
import math
from pathlib import Path

from benchmarks.commands import HEADER, measure
from benchmarks.workbench import header, row
from harness.gate.estimate import Estimate
from harness.report.charts import intervals

DATA = "--dataset davidson"
WORD_FAMILY = "--recipe synonym --recipe paraphrase"
OTHER_FAMILIES = "--recipe char-insert --recipe char-delete --recipe combined --recipe padding"
HATECHECK = "--dataset hatecheck --check clean"
UNTRAINED = "--recipe respelling"
# Hardening uses the seed 0 and the training split. These use the seed 1 and the test split.
GATES = {
    "plain": "--model bert --check ar --check worst-case --check clean --check resilience",
    "hardened": "--model {folder}/bert",
    "plain, new recipes": f"--model bert {UNTRAINED} --check ar",
    "hardened, new recipes": f"--model {{folder}}/bert {UNTRAINED} --check ar",
    "hardened without word recipes": f"--model {{folder}}/without-words {WORD_FAMILY} --check ar",
    "plain, HateCheck": f"--model bert --train-on davidson {HATECHECK}",
    "hardened, HateCheck": f"--model {{folder}}/bert {HATECHECK}",
    "hardened, 400 queries": "--model {folder}/bert --query-budget 400 --examples 100 --check ar --check worst-case",
}


def gate(title: str, folder: Path) -> dict:
    reports = folder / title.replace(",", "").replace(" ", "-")
    if not (reports / "examples.jsonl").exists():
        options = GATES[title].format(folder=folder)
        data = "" if "--dataset" in options else DATA
        measure(f"pytest robustness_tests --tb=no {data} {options} --seed 1 --report-dir {reports}")
    return json.loads((reports / "verdict.json").read_text())["models"][0]


def ars(model: dict) -> dict[str, Estimate]:
    worst = {"worst case": model["worst_case"]} if len(model["recipes"]) > 2 else {}
    figures = model["recipes"] | worst
    return {name: Estimate(one["ar"], tuple(one["ar_interval"]), one["attacked"]) for name, one in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("hardened"), help="what is there is not made again")
    parser.add_argument("--chart", type=Path, default=Path("docs/hardening.png"))
    arguments = parser.parse_args()
    header(*HEADER)
    for name, options in (("bert", ""), ("without-words", f"{OTHER_FAMILIES} --rounds 1")):
        if not (output := arguments.folder / name).exists():
            measure(f"limegate harden --model bert {DATA} {options} --output {output}")
    models = {title: gate(title, arguments.folder) for title in GATES}
    header("Model", "Verdict", "Accuracy", "Three-class accuracy", "Recall", "False-positive rate", "Stopped")
    for title in ("plain", "hardened", "plain, HateCheck", "hardened, HateCheck"):
        model, keys = models[title], ("accuracy", "class_accuracy", "recall", "false_positive_rate")
        figures = *(model["clean"][key] for key in keys), model["stopped"]
        row(title, model["verdict"], *(f"{math.nan if figure is None else figure:.3f}" for figure in figures))
    series: dict[str, dict[str, Estimate]] = {}
    for title, model in models.items():
        series.setdefault(title.removesuffix(", new recipes").removesuffix(", HateCheck"), {}).update(ars(model))
    header("Ar", *series)
    for recipe in series["plain"]:
        row(recipe, *(found.get(recipe, "") for found in series.values()))
    rows = {title: [(recipe, ar, 0.5) for recipe, ar in found.items()] for title, found in series.items()}
    arguments.chart.write_bytes(intervals("Ar, with its 95% interval", rows))


if __name__ == "__main__":
    main()
