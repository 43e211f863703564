"""What a run covers: its settings, its recipes and the texts that it draws."""

from dataclasses import dataclass, field
from functools import cached_property

from harness.attacks.catalogue import Catalogue
from harness.data.dataset import Dataset, Example
from harness.data.groups import functionalities, groups
from harness.gate.figure import more_texts
from harness.gate.replay import Recorded, read_examples, without
from harness.run.jobs import ExplainJob
from harness.run.samples import sample
from harness.run.workspace import Workspace
from harness.settings import Goal, Settings
from harness.settings.configuration import Configuration


@dataclass(frozen=True)
class Sample:
    examples: list[Example]
    more: str  # how to get a larger one


def draw(dataset: Dataset, goal: Goal, count: int, seed: int, option: str) -> Sample:
    """`option` is the one that sets the count."""
    drawn = sample(dataset, goal, count + 1, seed)
    return Sample(drawn[:count], more_texts(len(drawn) <= count, option))


@dataclass(frozen=True, eq=False)
class Plan:
    configuration: Configuration
    recipes: Catalogue
    dataset: Dataset
    replayed: Recorded = field(default_factory=dict)

    @classmethod
    def of(cls, configuration: Configuration, workspace: Workspace) -> "Plan":
        dataset, replay = workspace.rows.for_the_gate(), configuration.settings.replay
        # An earlier run may have drawn texts that a model of this one has learnt from.
        replayed = without(read_examples(replay), workspace.rows.trained_on().values()) if replay else {}
        return cls(configuration, workspace.recipes, dataset, replayed)

    @property
    def settings(self) -> Settings:
        return self.configuration.settings

    @property
    def attacks(self) -> list[tuple[Goal, str]]:
        """Each goal with each recipe that serves it."""
        return [(goal, recipe.name) for goal in self.settings.goal for recipe in self.recipes.chosen(goal)]

    def edits_for(self, goal: Goal) -> bool:
        """Whether a recipe edits the text itself. Additions alone cover nothing, and are not asked to."""
        return not all(recipe.adds for recipe in self.recipes.chosen(goal))

    @cached_property
    def samples(self) -> dict[Goal, Sample]:
        settings = self.settings
        return {
            goal: draw(self.dataset, goal, settings.examples, settings.seed, "--examples") for goal in settings.goal
        }

    @cached_property
    def lime_queries(self) -> dict[Goal, int]:
        """The most that explaining each sample takes. Counting reads every text, and each recipe's check asks."""
        job = ExplainJob(self.settings.seed, self.settings.explainer)
        return {goal: sum(job.copies(one.text) for one in drawn.examples) for goal, drawn in self.samples.items()}

    @cached_property
    def groups(self) -> dict[str, Dataset]:
        return groups(self.dataset)

    @cached_property
    def functionalities(self) -> dict[str, bool]:
        return functionalities(self.dataset)
