"""What docs/architecture.md and docs/recipes.md tell a team or a contributor to do."""

import json
import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import toys
from engine import TOOLS, attacked, editor_of, offered

from harness import attack, evaluate
from harness.attacks.edits.tools import Tools
from harness.attacks.recipe import Recipe
from harness.errors import ModelError, SettingsError
from harness.languages.language import Language

OURS = """
from harness.attacks.recipe import Recipe
DOTTED = Recipe("dotted", lambda word: [word[0] + "." + word[1:]], lambda old, new: new.replace(".", "") == old)
"""


@pytest.fixture(params=["policy", "entry point"])
def with_recipe(request, repository, monkeypatch):
    repository.write("ours.py", OURS)
    if request.param == "policy":
        repository.write("pyproject.toml", '[tool.limegate.recipes.dotted]\nspec = "ours:DOTTED"\nmin-ar = 0.9')
    else:
        (info := repository.root / "ours-1.dist-info").mkdir()
        (info / "METADATA").write_text("Name: ours\nVersion: 1")
        (info / "entry_points.txt").write_text("[limegate.recipes]\ndotted = ours:DOTTED")
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(repository.root), *sys.path]))
    repository.declared_by = request.param
    return repository


def test_every_command_finds_a_teams_recipe(with_recipe):
    run = with_recipe.gate("unleeted", "--recipe", "dotted", "--check", "ar")
    assert {name: figures["ar"] for name, figures in run.model["recipes"].items()} == {"leetspeak": 1, "dotted": 0}
    assert run.check("dotted")["threshold"] == (0.9 if with_recipe.declared_by == "policy" else 0.5)
    keyword, few = ("--model", "py:toys:keyword", "--recipe", "dotted"), ("--dataset", "posts.csv", "--examples", "5")
    assert "i.diot" in with_recipe.limegate("attack", *keyword, "what an idiot").output
    assert "Wrote 5 edited rows" in with_recipe.limegate("export", *keyword, *few, "rows.jsonl").output
    hardened = with_recipe.limegate("harden", "--model", "rf", "--recipe", "dotted", "--rounds", "1", *few)
    assert "Round 1 of 1" in hardened.output
    assert json.loads((with_recipe.root / "hardened/rf/hardened.json").read_text())["recipes"] == ["dotted"]


def test_policys_recipe_is_a_default_one_and_an_installed_one_is_not(with_recipe):
    listed = with_recipe.pytest("robustness_tests", "--model", "rf", "--collect-only", "-q").output
    assert "[rf-padding]" in listed
    assert ("[rf-dotted]" in listed) == (with_recipe.declared_by == "policy")


def test_section_for_a_registered_recipe_stops_no_other_command(repository):
    repository.write("pyproject.toml", "[tool.limegate.recipes.underscores]\nmin-ar = 0.6")
    assert repository.limegate("attack", "--model", "py:toys:keyword", "--recipe", "masking", "you idiot").code == 0


def test_mistakes_in_a_recipe_of_ones_own_are_named():
    with pytest.raises(ModelError, match="a list of strings, not one string"):
        attack(toys.keyword, "you idiot", recipe=Recipe("joined", "_".join, max))
    with pytest.raises(ModelError, match=r"AttributeError at test_extending.py:\d+: 'str' object"):
        attack(toys.keyword, "you idiot", recipe=Recipe("buggy", lambda word: word.nope(), max))


def test_own_test_may_carry_any_mark(repository):
    own = "import pytest\n@pytest.mark.limegate('sanity')\ndef test_ours(clean):\n    assert False"
    repository.write("robustness_tests/test_ours.py", own)
    run = repository.gate("unleeted", "--check", "clean")
    assert (run.code, "collected 4 items" in run.output) == (1, True), run.output


def test_recipe_that_is_passed_to_one_call_is_unknown_to_the_next():
    dotted = Recipe("dotted", lambda word: [".".join(word)], lambda old, new: new.replace(".", "") == old)
    run = evaluate(toys.unleeted, toys.posts(), recipe=[dotted, "leetspeak"], check="ar")
    assert run.checks.set_index("id").status["adversarial_robustness[dotted]"] == "failed"
    with pytest.raises(SettingsError, match="Unknown recipe 'dotted'"):
        evaluate(toys.unleeted, toys.posts(), recipe="dotted")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recipes": {"dotted": {"spec": "absent:DOTTED"}}}, "The recipe 'dotted' is not there"),
        ({"recipes": {"dotted": {"spec": "toys:keyword"}}}, "must be a Recipe"),
        ({"recipes": {"typo": {"spec": "toys:keyword"}}}, "already a recipe called 'typo'"),
        ({"recipe": Recipe("typo", list, max)}, "already a recipe called 'typo'"),
        ({"recipe": "textattack:textfooler"}, "The recipes are: textattack:bad-characters"),
        ({"recipe": ["typo", Recipe("typo-frame", list, max)], "goal": ["evade", "frame"]}, "Two checks would be"),
        ({"threshold": 0.6}, "Did you mean .* or decision-threshold"),
        ({"check": "speed"}, "The kinds are: sanity, clean, ar"),
    ],
)
def test_mistakes_in_recipes_and_checks(options, message):
    with pytest.raises(SettingsError, match=message):
        evaluate(toys.keyword, toys.posts(), **options)


@pytest.mark.skipif(bool(find_spec("textattack")), reason="This is about an install without the extra")
@pytest.mark.parametrize("option", [("--recipe", "textattack:pwws"), ("--explainer", "lime")])
def test_without_the_extra_its_options_say_how_to_get_it(repository, option):
    gate, attack = (
        repository.gate("keyword", *option),
        repository.limegate("attack", "--model", "py:toys:keyword", *option, "x"),
    )
    assert (gate.code, attack.code) == (4, 1)
    assert all("limegate[paper]" in run.output and "Traceback" not in run.output for run in (gate, attack))


@pytest.mark.skipif(bool(find_spec("textattack")), reason="This is about an install without the extra")
@pytest.mark.parametrize("benchmark", ["paper", "strength"])
def test_so_do_the_benchmarks(repository, benchmark):
    run = repository.run(sys.executable, "-m", f"benchmarks.{benchmark}", PYTHONPATH=str(Path(__file__).parent.parent))
    assert (run.code, "limegate[paper]" in run.output, "Traceback" in run.output) == (1, True, False), run.output


def test_new_check_runs_under_pytest_and_evaluate_alike(repository):
    repository.write(
        "shouting.py",
        """
from harness.gate import policy
from harness.gate.checks.check import Check
from harness.gate.estimate import share
from harness.gate.figure import Figure
from harness.run.shards import decisions
from harness.settings import Goal

class Shouting(Check[Figure]):
    name, kind, heading, title, key = "shouting", "shouting", "Shouting", "Recall in capitals", "min_recall"

    def cost(self):
        return {self.id: self.plan.settings.examples}

    def measure(self, evaluation):
        texts = [example.text.upper() for example in evaluation.examples(Goal.EVADE)]
        flagged, errors = decisions(evaluation.subject, texts, self.name)
        return Figure(self.model, self.title, share(flagged), "harmful texts", "raise --examples", errors)

policy.CHECKS += (Shouting,)
""",
    )
    by_pytest = repository.gate("fragile", "--check", "shouting", "-p", "shouting")
    assert (by_pytest.code, "Recall in capitals is 0.000" in by_pytest.reasons) == (1, True), by_pytest.output
    call = "harness.evaluate('py:toys:fragile', 'posts.csv', check='shouting')"
    by_evaluate = repository.run(sys.executable, "-c", f"import harness, shouting; print(*{call}.reasons)")
    assert by_pytest.reasons in by_evaluate.output


def test_edits_and_searches_follow_another_language():
    russian = Language(
        "Russian",
        lambda: {"дура": 9, "дурка": 1},
        script="Cyrillic",
        keyboard=("йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю"),
        vowels="аеиоуыэюя",
        stand_ins=("и", "на", "это"),
        harmless_words=tuple(f"{thing}{number}" for thing in ("море", "лето") for number in range(20)),
        filler="Завтра будет солнечно.",
    )
    tools = Tools(russian, "cpu")
    typos = set(offered(editor_of("typo", tools=tools), "дурак"))
    assert {"дкрак", "дурок", "дуюрак"} <= typos
    assert "дкрак" not in offered(editor_of("typo"), "дурак")

    def model(texts):
        return [0.9 if "дурак" in text[:200] and "лето" not in text else 0.1 for text in texts]

    for recipe in ("padding", "overflow"):
        assert not set(attacked("ты дурак", recipe, model, tools=tools).adversarial) & set(TOOLS.language.alphabet)
    with pytest.raises(SettingsError, match="cannot reword Russian"):
        editor_of("synonym", "ты дурак", tools=tools)
