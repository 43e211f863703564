"""The recipes. Each one declared here, or registered from a conftest, becomes a test."""

from string import ascii_lowercase

from harness.attacks.paraphrases import paraphrases, sentences
from harness.attacks.recipe import Prepared, Recipe
from harness.attacks.synonyms import synonyms
from harness.attacks.validity import one_typo, same_role, same_statement
from harness.attacks.word_swaps import word_swap
from harness.errors import SettingsError

_EVERY = {"random_one": False}
insertions = word_swap(
    "WordSwapRandomCharacterInsertion", *(_EVERY | {"letters_to_insert": letter} for letter in ascii_lowercase)
)
deletions = word_swap("WordSwapRandomCharacterDeletion", _EVERY)

RECIPES: dict[str, Recipe] = {}
_DEFAULT: list[str] = []


def register(recipe: Recipe, default: bool = True) -> None:
    """Makes a recipe known to --recipe. A default one also runs when no recipe is named."""
    if recipe.name in RECIPES or recipe.name == "all":
        raise SettingsError(f"There is already a recipe called {recipe.name!r}.")
    RECIPES[recipe.name] = recipe
    if default:
        _DEFAULT.append(recipe.name)


register(Recipe("char-insert", insertions, one_typo))
register(Recipe("char-delete", deletions, one_typo))
register(Recipe("synonym", Prepared(synonyms), same_role, judged=True))
register(Recipe("paraphrase", Prepared(paraphrases), same_statement, judged=True, spans=sentences, limited=False))
_BUILT_IN = tuple(RECIPES.values())


def is_built_in(recipe: Recipe) -> bool:
    return recipe in _BUILT_IN


def select(names: tuple[str, ...]) -> list[Recipe]:
    """The recipes that --recipe names, or the default ones."""
    chosen = [known for name in names or _DEFAULT for known in (RECIPES if name == "all" else [name])]
    return [find(name) for name in dict.fromkeys(chosen)]


def find(name: str) -> Recipe:
    if name not in RECIPES:
        raise SettingsError(f"Unknown recipe {name!r}. The recipes are: {', '.join(RECIPES)}, or all.")
    return RECIPES[name]
