"""limegate from Python: in a script and in a notebook, with the results that pytest gives."""

import gc
import json
import sys
import weakref

import nbformat
import numpy as np
import pandas as pd
import pytest
import toys
from nbclient import NotebookClient

from harness import attack, evaluate, explain
from harness.errors import DataError, SettingsError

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


def test_policy_applies_and_keywords_override_it(repository):
    repository.write("pyproject.toml", "[tool.limegate.models.strict]\nspec = 'py:toys:keyword'\nmin-recall = 0.999")
    assert evaluate({"strict": toys.unleeted}, toys.posts(), **QUICK).verdict == "incomplete"
    run = evaluate({"strict": toys.unleeted}, toys.posts(), min_recall=np.float64(0.9), **QUICK)
    assert (run.verdict, run.to_dict()["weakened_by"][-1]) == ("released", "--min-recall 0.9 in place of 0.999")
    renamed = evaluate({"mine": "py:toys:keyword"}, toys.posts(), **QUICK)
    assert renamed.checks.set_index("id").threshold["recall"] == 0.999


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
        (toys.keyword, ["a text"], SettingsError, "or a pandas DataFrame, and not a list"),
        (toys.keyword, pd.DataFrame(), DataError, "no rows"),
        (toys.keyword, pd.DataFrame({"text": [["a", "b"]], "label": 1}), DataError, "Row 1 has a list"),
        (toys.keyword, pd.DataFrame({"text": ["\ud83d"], "label": 1}, dtype=object), DataError, "not UTF-8"),
        (toys.keyword, pd.DataFrame([["a", "b", 1]], columns=["text", "text", "label"]), DataError, "text"),
        ("brt", "starter", SettingsError, "Unknown model"),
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

    run = evaluate(chatty, toys.posts(), hide_texts=True, **QUICK)
    assert len(run.examples) == 200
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
    assert all(part in shown["text/html"] for part in ("Verdict: blocked", "<table>", "data:image/png;base64,"))
    assert ("Pipeline on DataFrame: blocked" in shown["text/plain"], again["text/plain"]) == (True, "'released'")
