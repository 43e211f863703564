import pytest

from harness.attacks.catalogue import Catalogue
from harness.data.public import starter
from harness.errors import SettingsError
from harness.gate.plan import Plan
from harness.gate.weakening import weakenings
from harness.settings.configuration import configure

POLICY = """
[tool.limegate]
model = ["live", "next"]
min-ar = 0.6
[tool.limegate.recipes.padding]
min-ar = 0.3
[tool.limegate.models.live]
spec = "hf:live"
min-ar = 0.7
decision-threshold = 0.8
recipes.synonym.min-ar = 0.4
"""


def configured(folder, policy=POLICY, **options):
    (folder / "pyproject.toml").write_text(policy, "utf-8-sig")
    return configure(options, folder / "robustness_tests")


def test_most_specific_section_wins_and_the_command_line_wins_over_all(tmp_path):
    cases = [("next", "typo"), ("next", "padding"), ("live", "padding"), ("live", "synonym")]
    settings = configured(tmp_path).settings
    assert [settings.for_model(*case).min_ar for case in cases] == [0.6, 0.3, 0.7, 0.4]
    settings = configured(tmp_path, min_ar="0.9").settings
    assert [settings.for_model(*case).min_ar for case in cases] == [0.9] * 4


def test_url_keeps_its_section_and_hides_its_query(tmp_path):
    policy = '[tool.limegate.models."http://127.0.0.1/a"]\nmin-ar = 0.9'
    settings = configured(tmp_path, policy, model=["http://127.0.0.1/a?key=secret"]).settings
    own = settings.for_model(*settings.model)
    assert (settings.model, own.min_ar, own.spec) == (("http://127.0.0.1/a",), 0.9, "http://127.0.0.1/a?key=secret")


def test_baseline_keeps_its_own_threshold(tmp_path):
    settings = configured(tmp_path, baseline="live", decision_threshold="0.3").settings
    assert [settings.for_model(name).decision_threshold for name in ("next", settings.baseline)] == [0.3, 0.8]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"min_ar": "0.65"}, ["--min-ar 0.65 in place of 0.7"]),
        ({"max_false_positive_rate": "0.5"}, ["--max-false-positive-rate 0.5 in place of 0.2"]),
        ({"query_budget": "10"}, ["--query-budget 10 in place of 100"]),
        ({"judge": "http://127.0.0.1/a?key=secret"}, ["--judge http://127.0.0.1/a in place of unitary/toxic-bert"]),
        ({"model": ["live"]}, ["--model leaves out next"]),
        ({"goal": ["frame"]}, ["--goal leaves out evade"]),
        ({"min_ar": "0.8", "recipe": ["all"], "examples": "500"}, []),
    ],
)
def test_weakening_options_are_named(tmp_path, options, named):
    configuration = configured(tmp_path, **options)
    assert weakenings(Plan(configuration, Catalogue(configuration.settings), starter())) == named


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("min-arr = 1", "unknown key 'min-arr'.*min-ar"),
        ("models.a.treshold = 1", "unknown key 'treshold'.*decision-threshold"),
        ("min-ar = 50", "min-ar.*less than or equal to 1"),
        ("min-resilience = nan", "min-resilience"),
        ("goal = 'evasion'", "evade"),
        ("min-ar = ", "not valid TOML"),
    ],
)
def test_mistakes_are_refused(tmp_path, line, message):
    with pytest.raises(SettingsError, match=message):
        configured(tmp_path, f"[tool.limegate]\n{line}")
