"""The recipes that one run knows: limegate's, the policy's, those of installed packages, and those from code."""

from collections.abc import Sequence
from copy import copy
from importlib.metadata import entry_points

from harness.attacks.recipe import Recipe
from harness.attacks.recipes import BUILT_IN, DEFAULT, STOCK, registered
from harness.attacks.search.stock import PREFIX
from harness.errors import LimegateError, SettingsError
from harness.extras import require_paper
from harness.scoring.imports import import_attribute
from harness.settings import Goal, Settings


class Catalogue:
    def __init__(self, settings: Settings, given: Sequence[Recipe] = ()) -> None:
        """`given` are the recipes that a caller passed as objects."""
        self._settings, from_code = settings, registered()
        declared = {name: section.spec for name, section in settings.recipes.items() if section.spec}
        self._loaded = {recipe.name: recipe for recipe in (*BUILT_IN, *(recipe for recipe, _ in from_code))}
        known = [
            *self._loaded.values(),
            *(import_attribute(declared[one.name]) for one in given if one.name in declared),
        ]
        own = [recipe for recipe in given if recipe not in known]
        taken = ["all", *self._loaded]
        for name in (*declared, *(recipe.name for recipe in own)):
            if name in taken:
                raise SettingsError(f"There is already a recipe called {name!r}.")
            taken.append(name)
        self._loaded |= {recipe.name: recipe for recipe in own}
        installed = {point.name: f"{point.module}:{point.attr}" for point in entry_points(group="limegate.recipes")}
        # Where each is that any process can import by name. An installed package replaces no other recipe.
        self.specs = {name: spec for name, spec in sorted(installed.items()) if name not in taken} | declared
        self._all = [*(name for name, recipe in self._loaded.items() if recipe not in STOCK), *self.specs]
        self._default = [*(one.name for one in DEFAULT), *(one.name for one, usual in from_code if usual), *declared]

    def __getitem__(self, name: str) -> Recipe:
        if name in self.specs and name not in self._loaded:
            self._loaded[name] = _imported(name, self.specs[name])
        if name not in self._loaded:
            known = [one.name for one in STOCK] if name.startswith(PREFIX) else [*self._all, f"{PREFIX}NAME", "all"]
            raise SettingsError(f"Unknown recipe {name!r}. The recipes are: {', '.join(known)}.")
        return self._loaded[name]

    def names(self, asked: tuple[str, ...]) -> list[str]:
        """What a value of `recipe` stands for."""
        chosen = (known for name in asked or self._default for known in (self._all if name == "all" else [name]))
        return list(dict.fromkeys(chosen))

    def chosen(self, goal: Goal | None = None) -> list[Recipe]:
        """The run's recipes, or those of them that serve a goal."""
        recipes = [self[name] for name in self.names(self._settings.recipe)]
        for recipe in (recipe for recipe in recipes if recipe in STOCK):
            require_paper("textattack", f"--recipe {recipe.name}")
        return [recipe for recipe in recipes if goal is None or recipe.serves(goal)]

    def validate(self) -> None:
        """Refuses a recipe that is unknown or cannot be had. Only the gate asks, as only it reads their sections."""
        settings = self._settings
        for name in (*settings.recipes, *(name for model in settings.models.values() for name in model.recipes)):
            _ = self[name]
        self.chosen()


def _imported(name: str, spec: str) -> Recipe:
    try:
        recipe = copy(import_attribute(spec))
    except LimegateError as error:
        raise SettingsError(f"The recipe {name!r} is not there. {error}") from error
    if not isinstance(recipe, Recipe):
        raise SettingsError(f"The recipe {name!r} must be a Recipe, but {spec} is a {type(recipe).__name__}.")
    recipe.name = name
    return recipe
