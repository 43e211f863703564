import numpy as np
import pytest
import toys
from engine import gate_data
from harness.models import forest
from harness.models.preprocessing import clean, tokens
from sklearn.ensemble import RandomForestClassifier

from harness.cache import cache_dir
from harness.scoring.load import load_model
from harness.scoring.scorer import Scorer
from harness.settings import Settings, Training
from harness.training.balancing import epoch_rows

POST = "RT @user: The CATS aren't   running, idiots!! #blessed https://example.org/x 🤡"


def test_preprocessing():
    assert clean(POST) == "rt the cats arent running idiots 🤡"
    assert tokens("The CATS were biting, idiots!") == ["cat", "bite", "idiot"]


def test_balancing_evens_the_classes_and_is_off_by_default():
    labels, rng = np.array([0] * 90 + [1] * 10), np.random.default_rng(0)
    assert np.bincount(labels[epoch_rows(labels, Training(balance=True), rng)]).tolist() == [50, 50]
    assert sorted(epoch_rows(labels, Training(), rng)) == list(range(100))


@pytest.mark.parametrize("name", ["rf", "cnn", "lstm"])
def test_small_models_learn_the_starter_set_and_ignore_their_batch(name):
    settings = Settings(model=name)
    scorer, test = Scorer(load_model(name, settings)), gate_data(settings)
    texts = list(test.rows.text)
    rows = scorer.score(texts)
    assert np.mean(scorer.rule.flagged(rows) == test.harmful) > 0.7
    assert np.vstack([scorer.score([text]) for text in texts[:40]]) == pytest.approx(rows[:40], abs=1e-5)
    assert np.isfinite(scorer.score(["", "!!!"])).all()


def test_a_stored_forest_predicts_what_scikit_learn_fitted(tmp_path, monkeypatch):
    """Its trees are rebuilt through a private class, which any release may change."""
    fitted, dataset = RandomForestClassifier(random_state=0, warm_start=True), gate_data(Settings(model="rf"))
    monkeypatch.setattr(forest, "RandomForestClassifier", lambda **_: fitted)
    forest.train(dataset, Training(), "cpu", tmp_path)
    model = forest.load(tmp_path, "cpu")
    bags = model.encode(["", *dataset.rows.text])
    expected = fitted.predict_proba(forest._matrix(bags, fitted.n_features_in_))
    assert model.predict(bags, draft=False) == pytest.approx(expected)


def test_models_are_stored_by_data_and_settings_without_pickle(tmp_path):
    toys.posts().to_csv(tmp_path / "posts.csv", index=False)
    own = {"dataset": str(tmp_path / "posts.csv")}
    variants = [own, own, own | {"training": Training(seed=1)}, own | {"training": Training(balance=True)}, {}]
    identities = [load_model("rf", Settings(**variant)).identity for variant in variants]
    assert identities[0] == identities[1]
    assert len(set(identities)) == 4
    assert {path.suffix for path in cache_dir().glob("models/rf-*/*")} == {".json", ".safetensors"}


def test_damaged_model_is_trained_again(tmp_path, monkeypatch):
    monkeypatch.setenv("LIMEGATE_CACHE_DIR", str(tmp_path))
    identity = load_model("rf", Settings()).identity
    next(tmp_path.glob("models/*/model.safetensors")).write_bytes(b"damaged")
    assert load_model("rf", Settings()).identity == identity
