"""The engine's parts, put together as a run would."""

import toys

from harness import scheduler
from harness.attacks.catalogue import Catalogue
from harness.attacks.edits.tools import Tools
from harness.attacks.judging.judge import ToxicityJudge
from harness.attacks.search.attempt import Attempt
from harness.attacks.search.target import Target
from harness.data.public import starter
from harness.gate.plan import Plan
from harness.languages.english import ENGLISH
from harness.run.subject import Subject
from harness.run.workspace import Workspace
from harness.scoring.load import as_model
from harness.scoring.rows import Rows
from harness.scoring.scorer import Scorer
from harness.seeds import generator
from harness.settings import Settings
from harness.settings.configuration import Configuration

TOOLS = Tools(ENGLISH, "cpu")
RECIPES = Catalogue(Settings(recipe="all"))


def gate_data(settings):
    return Rows(settings).for_the_gate()


def subject_of(model, folder, **settings):
    return Subject("model", as_model(model), Workspace(Settings(**settings), folder))


def plan_of(settings):
    return Plan(Configuration(settings, settings), Catalogue(settings), starter())


def editor_of(recipe, *texts, tools=TOOLS):
    editor = (RECIPES[recipe] if isinstance(recipe, str) else recipe).editor(tools)
    editor.prepare(texts)
    return editor


def offered(editor, old):
    kinds = next((kinds for span, kinds in editor.places(old).items() if span.text == old), [])
    return [option.text for option in editor.options(old, kinds)]


def obeys(recipe, old, new):
    """Whether one of the recipe's kinds of edit allows it."""
    return any(kind.allows(old, new) for kind in editor_of(recipe).kinds.values())


def toy_judge(insults):
    return ToxicityJudge("toy", Scorer(as_model(lambda texts: toys._scores(texts, insults))), None)


def attempt_on(text, recipe, model, harmful=True, budget=100, judge=None, column=None, tools=TOOLS):
    scorer = Scorer(as_model(model))
    target = Target(scorer.rule, harmful, column)
    return Attempt(text, target, editor_of(recipe, text, tools=tools), scorer, judge, budget, generator(text))


def attacked(text, recipe, *arguments, **options):
    recipe = RECIPES[recipe] if isinstance(recipe, str) else recipe
    (result,) = scheduler.run([attempt_on(text, recipe, *arguments, **options).run(recipe.search)])
    if isinstance(result, Exception):
        raise result
    return result
