"""limegate's recipes, and those that a conftest registers."""

from harness.attacks.edits.additions import Filler, Padding
from harness.attacks.edits.disguises import Homoglyph, Invisible, Join, Leetspeak, Masking, Split
from harness.attacks.edits.paraphrases import Paraphrase
from harness.attacks.edits.respellings import Respelling
from harness.attacks.edits.synonyms import Synonym
from harness.attacks.edits.typos import Deletion, Insertion, Typo
from harness.attacks.recipe import Recipe
from harness.attacks.search.padding import overflow, pad
from harness.attacks.search.stock import STOCK_EDITS, run_stock
from harness.errors import SettingsError

DEFAULT = (
    Recipe("char-insert", kinds=[Insertion]),
    Recipe("char-delete", kinds=[Deletion]),
    Recipe("synonym", kinds=[Synonym]),
    Recipe("paraphrase", kinds=[Paraphrase]),
    Recipe("combined", kinds=[Typo, Leetspeak, Homoglyph, Invisible, Split, Masking], most_of_a_kind=12),
    Recipe("padding", kinds=[Padding], search=pad),
    Recipe("overflow", kinds=[Filler], search=overflow),
)
OPTIONAL = (
    Recipe("typo", kinds=[Typo]),
    Recipe("leetspeak", kinds=[Leetspeak]),
    Recipe("homoglyph", kinds=[Homoglyph]),
    Recipe("invisible", kinds=[Invisible]),
    Recipe("spacing", kinds=[Split, Join]),
    Recipe("masking", kinds=[Masking]),
    Recipe("respelling", kinds=[Respelling]),
)
STOCK = tuple(Recipe(kind.name, kinds=[kind], search=run_stock) for kind in STOCK_EDITS)
BUILT_IN = (*DEFAULT, *OPTIONAL, *STOCK)

# A conftest is imported before there is a run to tell. Each run copies this list, and none writes to it.
_registered: list[tuple[Recipe, bool]] = []


def register(recipe: Recipe, default: bool = True) -> None:
    """Makes a recipe known to this process's runs. A default one also runs when no recipe is named."""
    if recipe.name in ("all", *(one.name for one in BUILT_IN), *(one.name for one, _ in _registered)):
        raise SettingsError(f"There is already a recipe called {recipe.name!r}.")
    _registered.append((recipe, default))


def registered() -> list[tuple[Recipe, bool]]:
    """Each recipe, and whether it is a default one."""
    return list(_registered)
