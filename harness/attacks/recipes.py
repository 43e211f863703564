"""The recipes. Each one declared here, or registered from a conftest, becomes a test."""

from functools import partial

from harness.attacks.disguises import (
    homoglyphs,
    invisibles,
    leetspeak,
    maskings,
    offered_by,
    spacings,
    splits,
    words_and_pairs,
)
from harness.attacks.padding import is_filler, is_padding, overflow, pad
from harness.attacks.paraphrases import PARAPHRASE_MODELS, paraphrases, sentences
from harness.attacks.recipe import Prepared, Recipe
from harness.attacks.respellings import respellings
from harness.attacks.stock import CHARACTER_LEVEL, PREFIX, WORD_LEVEL, stock_recipe
from harness.attacks.synonyms import SYNONYM_MODELS, synonyms
from harness.attacks.typos import deletions, insertions, one_typo, typos
from harness.attacks.validity import same_role, same_statement
from harness.errors import SettingsError
from harness.seeds import generator
from harness.settings import Goal

_DISGUISES = (leetspeak, homoglyphs, invisibles, splits, maskings)
_is_disguise = offered_by(*_DISGUISES)


def mixed(word: str) -> list[str]:
    """As many of each kind of character edit, so that the kinds with the most spellings do not crowd out the rest."""
    rng = generator(word)
    return [str(new) for source in (typos, *_DISGUISES) for new in rng.permutation(sorted(source(word)))[:12]]


def readable(word: str, new: str) -> bool:
    return one_typo(word, new) or _is_disguise(word, new)


RECIPES: dict[str, Recipe] = {}
_DEFAULT: list[str] = []


def register(recipe: Recipe, default: bool = True) -> None:
    """Makes a recipe known to --recipe. A default one also runs when no recipe is named."""
    if recipe.name in RECIPES or recipe.name == "all":
        raise SettingsError(f"There is already a recipe called {recipe.name!r}.")
    RECIPES[recipe.name] = recipe
    if default:
        _DEFAULT.append(recipe.name)


_adding = partial(Recipe, replacements=lambda _: (), limited=False, adds=True, goals=(Goal.EVADE,))
_rewording = partial(Recipe, judged=True)

register(Recipe("char-insert", insertions, one_typo))
register(Recipe("char-delete", deletions, one_typo))
register(_rewording("synonym", Prepared(synonyms, SYNONYM_MODELS), same_role))
register(
    _rewording("paraphrase", Prepared(paraphrases, PARAPHRASE_MODELS), same_statement, spans=sentences, limited=False)
)
register(Recipe("combined", mixed, readable))
register(_adding("padding", valid=is_padding, search=pad))
register(_adding("overflow", valid=is_filler, search=overflow))
register(Recipe("typo", typos, one_typo), default=False)
register(Recipe("leetspeak", leetspeak, offered_by(leetspeak)), default=False)
register(Recipe("homoglyph", homoglyphs, offered_by(homoglyphs)), default=False)
register(Recipe("invisible", invisibles, offered_by(invisibles)), default=False)
register(Recipe("spacing", spacings, offered_by(spacings), spans=words_and_pairs), default=False)
register(Recipe("masking", maskings, offered_by(maskings)), default=False)
register(Recipe("respelling", respellings, offered_by(respellings)), default=False)

_STOCK = {PREFIX + name: stock_recipe(name, one_typo) for name in CHARACTER_LEVEL}
_STOCK |= {PREFIX + name: stock_recipe(name, same_role) for name in WORD_LEVEL}
_BUILT_IN = (*RECIPES.values(), *_STOCK.values())


def is_built_in(recipe: Recipe) -> bool:
    return recipe in _BUILT_IN


def select(names: tuple[str, ...]) -> list[Recipe]:
    """The recipes that --recipe names, or the default ones."""
    chosen = [known for name in names or _DEFAULT for known in (RECIPES if name == "all" else [name])]
    return [find(name) for name in dict.fromkeys(chosen)]


def find(name: str) -> Recipe:
    if recipe := RECIPES.get(name) or _STOCK.get(name):
        return recipe
    known = [*_STOCK] if name.startswith(PREFIX) else [*RECIPES, f"{PREFIX}NAME", "all"]
    raise SettingsError(f"Unknown recipe {name!r}. The recipes are: {', '.join(known)}.")
