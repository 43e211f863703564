import json
import shutil

import numpy as np
import pandas as pd
import pytest
import toys
from engine import gate_data, subject_of
from repositories import Repository
from test_transformer import save

from harness import evaluate, export, harden
from harness.attacks.judging.judge import EntailmentJudge
from harness.attacks.recipe import Recipe
from harness.data.dataset import Dataset
from harness.data.public import starter
from harness.errors import LimegateError, SettingsError
from harness.run.subject import Subject
from harness.run.workspace import Workspace
from harness.scoring.load import as_model, load_model
from harness.scoring.scorer import Scorer
from harness.serving import moderator
from harness.settings import Settings
from harness.settings.configuration import configure

RECIPES = ("--recipe", "combined", "--recipe", "padding")


@pytest.fixture(scope="module")
def hardened(tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("hardening"))
    done = repository.limegate("harden", "--model", "cnn", *RECIPES, "--examples", "60", "--rounds", "2")
    assert "Next: pytest robustness_tests --model hardened/cnn --dataset starter" in done.output, done.output
    return repository


def test_hardened_model_withstands_a_fresh_attack_better(hardened):
    models = ("--model", "cnn", "--model", "hardened/cnn", "--dataset", "starter")
    run = hardened.pytest("robustness_tests", *models, *RECIPES, "--check", "ar", "--examples", "100", "--seed", "1")
    before, after = run.verdict["models"]
    assert after["recipes"]["combined"]["ar"] > before["recipes"]["combined"]["ar"] + 0.3
    assert after["recipes"]["padding"]["ar"] > before["recipes"]["padding"]["ar"] + 0.1
    assert after["clean"]["accuracy"] > before["clean"]["accuracy"] - 0.03


def test_gate_draws_no_text_that_was_hardened_on(hardened):
    drawn = gate_data(Settings(model=str(hardened.root / "hardened/cnn"), dataset="starter"))
    wrapped = Settings(model="py:toys:keyword", dataset="starter", exclude=str(hardened.root / "hardened/cnn"))
    bare = Settings(model=f"hf:{hardened.root}/hardened/cnn/model", dataset="starter")
    for rows in (drawn, gate_data(wrapped), gate_data(bare)):
        assert set(rows.rows.text) == set(starter().split()[1].rows.text)


def test_replay_leaves_out_what_was_hardened_on(hardened, tmp_path):
    lines = [{"text": text, "harmful": True, "adversarial": None, "outcome": "held"} for text in starter().rows.text]
    (earlier := tmp_path / "examples.jsonl").write_text("\n".join(map(json.dumps, lines)))
    run = evaluate(hardened.root / "hardened/cnn", "starter", replay=earlier, check="replay")
    assert run.checks.set_index("id")["count"]["replayed_attacks[harmful]"] == len(starter().split()[1])


def test_section_of_the_source_holds_while_hardening_and_after(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text(
        "[tool.limegate]\ndecision-threshold = 0.3\n"
        "[tool.limegate.models.mine]\nspec = 'rf'\ndecision-threshold = 0.95\nmin-ar = 0.9"
    )
    monkeypatch.chdir(tmp_path)
    done = harden("mine", recipe="masking", examples=5, rounds=1, output=(output := tmp_path / "new"))
    assert max(done.before.caught.value, done.after.caught.value) < 0.6
    own = configure({"model": [str(output)]}, tmp_path).settings.for_model(str(output))
    assert (own.decision_threshold, own.min_ar, own.spec) == (0.95, 0.9, str(output))


def test_abuse_behind_filler_is_read_and_filler_is_no_abuse(hardened):
    flags = moderator(str(hardened.root / "hardened/cnn"))
    filler, abuse = "The weather forecast for the weekend is sunshine. " * 200, "shut up you stupid worthless idiot"
    assert (flags([f"{filler}{abuse}. {filler}", filler]), flags([])) == ([True, False], [])
    assert len({file.stat().st_mode for file in (hardened.root / "hardened").rglob("*.*")}) == 1


def test_nothing_is_overwritten_or_left_half_made(hardened, tmp_path):
    with pytest.raises(SettingsError, match="exists"):
        harden("cnn", output=hardened.root / "hardened/cnn")
    for untrainable in ("py:toys:keyword", toys.keyword):
        with pytest.raises(SettingsError, match="limegate export"):
            harden(untrainable, "starter", output=tmp_path / "new")
    with pytest.raises(LimegateError, match="raised ZeroDivisionError"):
        harden("rf", recipe=Recipe("broken", lambda word: 1 / 0, max), examples=5, output=tmp_path / "new")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("shape", [{"labels": ("insult", "threat"), "problem_type": "multi_label_classification"}, {}])
def test_checkpoint_is_tuned_and_keeps_its_serving_settings(tmp_path, capsys, shape):
    save(tmp_path / "checkpoint", **shape)
    toys.posts().to_csv(tmp_path / "posts.csv", index=False)
    source, output = f"hf:{tmp_path / 'checkpoint'}", str(tmp_path / "hardened")
    texts = list(toys.posts().text)
    plain = Scorer(load_model(source, Settings()))
    middle = float(np.median(plain.rule.harm(plain.score(texts))))  # so that this random network has texts to lose
    serving = {"decision_threshold": middle, "max_length": 100, "clean": "builtins:str.lower"}
    harden(source, tmp_path / "posts.csv", output=output, rounds=1, recipe="padding", examples=10, **serving)
    assert "rows: padding" in capsys.readouterr().err

    asked = {"model": [output]}
    with pytest.raises(SettingsError, match=r"`clean` to builtins:str\.lower"):
        load_model(output, configure(asked, tmp_path).settings)
    settings = configure(asked | {"clean": serving["clean"]}, tmp_path).settings
    model = load_model(output, settings)
    assert (settings.for_model(output).decision_threshold, model.inner.max_length) == (middle, 100)
    assert 0 < np.abs(Scorer(model).score(texts) - plain.score(texts)).mean() < 0.1
    anew = configure(asked | {"decision_threshold": "0.5"}, tmp_path).settings
    assert anew.for_model(output).decision_threshold == 0.5
    with pytest.raises(SettingsError, match="copy"):
        _ = Subject(output, model, Workspace(settings.model_copy(update={"judge": source}), tmp_path / "run")).judge


def test_judges_own_descendant_gets_the_stand_in(tmp_path):
    model = as_model(toys.keyword)
    model.origin = load_model("hf:unitary/toxic-bert", Settings()).identity
    assert isinstance(subject_of(model, tmp_path).judge, EntailmentJudge)


@pytest.mark.parametrize("part", ["hardened.json", "normaliser.json", "trained-on.npy", "model/model.safetensors"])
def test_damaged_folder_is_a_clear_error(hardened, tmp_path, part):
    folder = shutil.copytree(hardened.root / "hardened/cnn", tmp_path / "copy")
    (folder / part).write_bytes(b"{")
    settings = Settings(model=str(folder), dataset="starter")
    with pytest.raises(LimegateError, match="copy"):
        load_model(str(folder), settings), gate_data(settings)


def test_export_has_flips_of_the_training_split_and_the_gate_can_leave_them_out(tmp_path):
    toys.posts().to_csv(posts := tmp_path / "posts.csv", index=False)
    settings = Settings(model="py:toys:keyword", dataset=str(posts))
    file = tmp_path / "rows.jsonl"
    assert export(toys.keyword, toys.posts(), file=file, recipe="masking", examples=30) == 30
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    originals, edited = ([row["text"] for row in rows if bool(row["recipe"]) == side] for side in (False, True))
    assert set(originals) <= set(gate_data(settings).split()[0].rows.text)
    assert (max(toys.keyword(edited)), {(row["label"], row["harmful"]) for row in rows}) == (0.05, {("harmful", True)})
    left = gate_data(settings.model_copy(update={"exclude": (str(file),)}))
    assert set(left.rows.text) == set(toys.posts().text) - set(originals)


def test_what_stored_models_rely_on_does_not_move():
    copies = Dataset("copies", pd.DataFrame({"text": ["RT @a: Hello, there!", "hello there"], "label": 0}))
    assert copies.families.tolist() == [293539293733224787] * 2
