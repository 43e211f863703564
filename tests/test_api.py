"""limegate from Python: in a script and in a notebook, with the results that pytest gives."""

import gc
import importlib
import json
import sys
import weakref

import nbformat
import numpy as np
import pandas as pd
import pytest
import toys
import transformers
from nbclient import NotebookClient
from test_transformer import save

from harness import attack, evaluate, explain
from harness.api import arguments
from harness.attacks.edits.kind import EditKind
from harness.attacks.recipe import Recipe
from harness.errors import DataError, ModelError, SettingsError
from harness.scoring.load import load_model
from harness.settings import Settings

QUICK = {"recipe": "leetspeak", "check": ["clean", "ar"]}


@pytest.fixture(autouse=True)
def _in_the_repository(repository, monkeypatch):
    monkeypatch.chdir(repository.root)


@pytest.mark.parametrize(
    ("model", "options", "verdict"),
    [
        ("unleeted", {}, "released"),
        ("keyword", {"group_column": "area", "min_group_ar": 0.5, "baseline": "py:toys:unleeted"}, "blocked"),
        ("fragile", {"goal": "frame"}, "blocked"),
        ("raises_part_way", {"examples": 100}, "incomplete"),
        ("inverted", {}, "incomplete"),
        ("absent", {}, "incomplete"),
    ],
)
def test_evaluate_and_pytest_agree(repository, model, options, verdict):
    typed = [part for key, value in options.items() for part in (f"--{key.replace('_', '-')}", str(value))]
    by_pytest = repository.gate(model, *typed)
    run = evaluate(f"py:toys:{model}", "posts.csv", recipe="leetspeak", report_dir="own", **options)
    assert run.verdict == verdict
    assert run.to_dict() == by_pytest.verdict == json.loads((repository.root / "own/verdict.json").read_text())
    assert run.examples.replace({np.nan: None}).to_dict("records") == by_pytest.examples
    for name in ("examples.jsonl", "summary.md"):
        assert (repository.root / "own" / name).read_text() == (by_pytest.folder / name).read_text()
    assert list(run.checks.title) == [check["title"] for check in by_pytest.model["checks"]]


def test_report_of_evaluate_has_each_check_with_its_evidence(repository):
    run = evaluate(toys.keyword, toys.posts(), report_dir=repository.root / "own", **QUICK)
    results = [json.loads(path.read_text()) for path in (repository.root / "own").glob("*/*-result.json")]
    assert {result["name"] for result in results} == {*run.checks.title, "Verdict: blocked"}
    (attacked,) = (result for result in results if result["name"] == "Ar under leetspeak")
    page = (repository.root / "own/allure-results" / attacked["attachments"][0]["source"]).read_text()
    assert (attacked["status"], "<del>idiot</del>" in page) == ("failed", True)


def test_nothing_is_written_without_a_report_dir_and_a_failed_call_withdraws_the_verdict(repository):
    repository.write("pyproject.toml", 'report-dir = "named"')
    before = set(repository.root.iterdir())
    evaluate(toys.unleeted, toys.posts(), **QUICK)
    assert set(repository.root.iterdir()) == before
    assert evaluate(toys.unleeted, toys.posts(), report_dir="own", **QUICK).verdict == "released"
    with pytest.raises(SettingsError, match="unknown key 'min_arr'"):
        evaluate(toys.unleeted, toys.posts(), report_dir="own", min_arr=1)
    assert json.loads((repository.root / "own/verdict.json").read_text())["verdict"] == "incomplete"


def test_section_applies_however_its_model_is_passed_and_keywords_override_it(repository):
    repository.write("pyproject.toml", "[tool.limegate.models.strict]\nspec = 'py:toys:unleeted'\nmin-recall = 0.999")
    for model in ("strict", "py:toys:unleeted", toys.unleeted, {"mine": "strict"}, {"mine": toys.unleeted}):
        assert evaluate(model, toys.posts(), **QUICK).checks.set_index("id").threshold["recall"] == 0.999
    run = evaluate({"mine": toys.unleeted}, toys.posts(), min_recall=np.float64(0.9), **QUICK)
    assert (run.verdict, run.to_dict()["weakened_by"][-1]) == ("released", "--min-recall 0.9 in place of 0.999")
    both = evaluate({"old": "py:toys:unleeted", "new": toys.keyword}, toys.posts(), baseline="strict", recipe="masking")
    assert list(both.checks.query("id == 'recall'").threshold) == [0.999, 0.7]


def test_object_never_takes_the_place_of_a_model_that_the_policy_names(repository):
    def moderator(texts):
        return toys.blind_in_the_north(texts)

    repository.write("pyproject.toml", "baseline = 'moderator'\nmodels.moderator.spec = 'py:toys:unleeted'")
    compared = {"recipe": "leetspeak", "check": "baseline"}
    assert evaluate(moderator, toys.posts(), **compared).verdict == "blocked"
    for model in (moderator, "py:toys:blind_in_the_north"):
        with pytest.raises(SettingsError, match="'moderator' is another model"):
            evaluate({"moderator": model}, toys.posts(), **compared)
    swapped = evaluate({"keyword": toys.unleeted, "unleeted": toys.keyword}, toys.posts(), **compared)
    assert [model["verdict"] for model in swapped.to_dict()["models"]] == ["released", "blocked"]


def test_keyword_that_is_a_table_changes_only_its_own_keys(repository):
    repository.write(
        "pyproject.toml",
        "recipes.ours.spec = 'ours:DOTTED'\n"
        "[tool.limegate.models.live]\nspec = 'http://127.0.0.1/a'\nhttp.preset = 'tei'",
    )
    keywords = {"recipes": {"padding": {"min_ar": 0.7}}, "http": {"timeout": 5}, "models": {"live": {"min-ar": 0.9}}}
    settings = arguments.read(keywords)[0].settings
    live = settings.for_model("live")
    assert (settings.recipes["ours"].spec, live.min_ar, live.http.preset, live.http.timeout) == (
        "ours:DOTTED",
        0.9,
        "tei",
        5,
    )


def test_module_that_changed_since_its_import_is_not_judged(repository, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    repository.write("edited_service.py", "from toys import unleeted as score")
    assert evaluate("py:edited_service:score", "posts.csv", **QUICK).verdict == "released"
    repository.write("edited_service.py", "from toys import keyword as score")
    assert "has changed since it was imported" in evaluate("py:edited_service:score", "posts.csv", **QUICK).reasons[0]
    importlib.reload(sys.modules["edited_service"])
    assert evaluate("py:edited_service:score", "posts.csv", **QUICK).verdict == "blocked"


def test_pipeline_of_transformers_gets_its_checkpoints_scores(repository):
    save(repository.root / "checkpoint")
    pipeline = transformers.pipeline("text-classification", "checkpoint")
    for text in ("you idiot", "word " * 1000):
        assert explain(pipeline, text).score == pytest.approx(explain("hf:checkpoint", text).score, abs=1e-5)


def test_callers_model_is_not_cut_for_good(repository):
    save(repository.root / "checkpoint")
    model = load_model("hf:checkpoint", Settings())
    assert explain(model, "a b c you idiot", max_length=4).score != explain(model, "a b c you idiot").score


def test_several_models_each_get_a_name_and_a_verdict():
    def bert(texts):
        return toys.unleeted(texts)

    models = [toys.keyword, lambda texts: toys.unleeted(texts), lambda texts: 1 / 0, bert, "py:toys:unleeted"]
    run = evaluate(models, toys.posts(), **QUICK).to_dict()
    assert [(model["name"], model["verdict"]) for model in run["models"]] == [
        ("keyword", "blocked"),
        ("lambda", "released"),
        ("lambda 2", "incomplete"),
        ("bert 2", "released"),
        ("py:toys:unleeted", "released"),
    ]
    assert (run["verdict"], run["dataset"]["rows"]) == ("blocked", 512)


def test_baseline_judge_and_training_data_may_be_objects():
    posts = toys.posts()
    run = evaluate(
        toys.keyword, posts, baseline=toys.unleeted, exclude=posts[:100], recipe="leetspeak", check="baseline"
    )
    assert (run.verdict, run.to_dict()["dataset"]["rows"]) == ("blocked", 412)
    assert run.to_dict()["baseline"]["name"] == "unleeted (baseline)"
    assert evaluate("rf", posts[256:], train_on=posts[:256], **QUICK).to_dict()["models"][0]["clean"]["recall"] > 0.9
    twice = toys.remembers_starter
    assert "is the model under test" in evaluate(twice, "starter", judge=twice, recipe="synonym").reasons[0]


def test_calls_share_nothing(repository):
    """Neither the data, nor a model's answers, nor its halt. The model is let go, too."""

    class Switched:
        def __init__(self, answers):
            self.predict = answers

    verdicts = [evaluate(Switched(one), "posts.csv", **QUICK).verdict for one in (toys.inverted, toys.unleeted)]
    repository.posts(["you idiot"], ["hello"])
    kept, model = evaluate(model := Switched(toys.unleeted), "posts.csv", **QUICK), weakref.ref(model)
    gc.collect()
    assert (*verdicts, kept.verdict, model()) == ("incomplete", "released", "incomplete", None)


@pytest.mark.parametrize(
    "changed",
    [
        lambda posts: posts.astype(object),
        lambda posts: posts.astype({"label": "category", "text": "category"}),
        lambda posts: posts.assign(label=posts.label.astype(float)),
        lambda posts: posts.assign(label=posts.label.map({True: "toxic", False: "ok"})),
        lambda posts: posts.set_index("id"),
        lambda posts: posts.set_axis([7] * len(posts)).rename(columns={"area": 3}),
        lambda posts: posts.assign(vector=[np.zeros(2)] * len(posts), text=posts.text.map(str.encode)),
        lambda posts: posts.convert_dtypes(dtype_backend="pyarrow"),
    ],
)
def test_dataframe_gives_what_its_file_gives(changed):
    frame = changed(toys.posts())
    copy = frame.copy()
    runs = [evaluate(toys.keyword, data, examples=30, **QUICK) for data in ("posts.csv", frame)]
    assert runs[0].examples.equals(runs[1].examples)
    assert frame.equals(copy)


def test_rows_of_a_dataframe_without_a_text_or_a_label_are_counted():
    posts = toys.posts().astype({"label": float, "text": object})
    posts.loc[0, "text"], posts.loc[1, "label"] = None, np.nan
    notes = evaluate(toys.keyword, posts, check="clean").to_dict()["notes"]
    assert {"Left out 1 row (row 1): no text.", "Left out 1 row (row 2): no label."} <= set(notes)


@pytest.mark.parametrize(
    ("model", "data", "error", "message"),
    [
        (toys.keyword, None, SettingsError, "needs --dataset"),
        (toys.keyword, ["a text"], SettingsError, "or a DataFrame, and not a list"),
        (toys.keyword, pd.DataFrame(), DataError, "no rows"),
        (toys.keyword, pd.DataFrame({"text": [["a", "b"]], "label": 1}), DataError, "Row 1 has a list"),
        (toys.keyword, pd.DataFrame({"text": ["\ud83d"], "label": 1}, dtype=object), DataError, "not UTF-8"),
        (toys.keyword, pd.DataFrame([["a", "b", 1]], columns=["text", "text", "label"]), DataError, "text"),
        ("brt", "starter", SettingsError, "Unknown model"),
        (dict, "starter", ModelError, "is a class"),
        ([], "starter", SettingsError, "empty"),
        (None, "starter", SettingsError, "Name a model"),
    ],
)
def test_mistakes_raise(model, data, error, message):
    with pytest.raises(error, match=message):
        evaluate(model, data)


def test_run_is_not_true_by_accident():
    with pytest.raises(TypeError, match=r"run\.verdict"):
        assert evaluate(toys.keyword, toys.posts(), **QUICK)


def test_hide_texts(capfd):
    def chatty(texts):
        print(texts)
        return toys.keyword(texts)

    class Broken(EditKind):
        name = "broken"

        def prepare(self, texts):
            raise KeyError(texts[0])

    run = evaluate(
        chatty, toys.posts(), hide_texts=True, recipe=[Recipe("broken", kinds=[Broken]), "masking"], check="ar"
    )
    assert (run.verdict, len(run.examples), "[broken] raised KeyError" in str(run.reasons)) == ("blocked", 200, True)
    assert "neighbour" not in "".join([*capfd.readouterr(), run.examples.to_csv(), repr(run), run._repr_html_()])


def test_names_stay_text_in_a_notebook():
    page = evaluate({"<script>x</script>": toys.keyword}, toys.posts(), **QUICK)._repr_html_()
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "<style" not in page


def test_explain_and_attack():
    explained = explain(toys.keyword, "what an idiot")
    assert (explained.score, explained.flagged) == (0.95, True)
    assert explained.weights == pytest.approx({"what": 0, "an": 0, "idiot": 0.9}, abs=0.005)
    attacked = attack(toys.keyword, "what an idiot", recipe=["masking", "padding"])
    assert {recipe: result.outcome for recipe, result in attacked.results.items()} == {
        "masking": "flipped",
        "padding": "held",
    }
    assert (attacked.after["masking"].text, attacked.after["masking"].flagged) == (
        attacked.results["masking"].adversarial,
        False,
    )
    with pytest.raises(DataError, match="one string"):
        explain(toys.keyword, ["what an idiot"])


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("from harness import attack, evaluate, explain, export, harden", {"numpy", "pydantic", "rich"}),
        ("import harness; harness.evaluate('py:toys:keyword', 'posts.csv', recipe=['combined', 'padding'])", {"torch"}),
    ],
)
def test_nothing_heavy_is_imported_before_it_is_needed(repository, code, absent):
    done = repository.run(sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)")
    assert "harness" in done.output.split(), done.output
    assert not {*absent, "transformers", "textattack", "pytest"} & set(done.output.split())


def test_notebook_goes_from_a_pipeline_to_a_verdict(repository):
    cells = [
        "import toys\nfrom sklearn.feature_extraction.text import CountVectorizer\n"
        "from sklearn.linear_model import LogisticRegression\nfrom sklearn.pipeline import make_pipeline\n"
        "comments = toys.posts()\n"
        "pipeline = make_pipeline(CountVectorizer(), LogisticRegression()).fit(comments.text, comments.label)",
        "from harness import evaluate\nrun = evaluate(pipeline, comments, recipe='combined')\nrun",
        "evaluate(toys.unleeted, comments, recipe='leetspeak', hide_texts=True).verdict",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, resources={"metadata": {"path": repository.root}}).execute()
    shown, again = (cell.outputs[-1].data for cell in notebook.cells[1:])
    progress = "".join(output.get("text", "") for output in notebook.cells[1].outputs)
    assert ("queries to each model" in progress, "━" in progress) == (True, False)
    assert all(part in shown["text/html"] for part in ("Verdict: blocked", "<table>", "data:image/png;base64,"))
    assert ("Pipeline on DataFrame: blocked" in shown["text/plain"], again["text/plain"]) == (True, "'released'")
