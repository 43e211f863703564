import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pandas as pd
import pytest
from engine import gate_data
from servers import Server

from harness.data import public
from harness.data.dataset import Dataset, among
from harness.data.groups import functionalities, groups
from harness.errors import DataError, SettingsError
from harness.settings import Settings


def test_starter_is_large_varied_and_calls_itself_a_demonstration():
    dataset = public.starter()
    assert dataset.rows.text.nunique() == len(dataset) >= 1500
    assert dataset.rows.text.str.lower().str.split().str[:3].str.join(" ").value_counts().max() < 30
    assert len(dataset.split()[1]) / len(dataset) == pytest.approx(0.3, abs=0.005)
    assert "demonstration" in dataset.notes[0]


def test_split_is_stratified_and_keeps_retweets_together():
    texts = [form.format(n) for n in range(500) for form in ("post number {}", "RT @someone: Post number {}!")]
    train, test = Dataset("x", pd.DataFrame({"text": texts, "label": [0] * 900 + [1] * 100})).split()
    assert test.rows.label.value_counts().to_dict() == {0: 180, 1: 20}
    assert not among(test.rows.text, train.rows.text).any()


def test_draw_depends_on_texts_and_seed_but_not_on_row_order():
    dataset = public.starter()
    shuffled = Dataset("x", dataset.rows.sample(frac=1, random_state=0))
    assert dataset.draw(20, seed=0) == shuffled.draw(50, seed=0)[:20] != dataset.draw(20, seed=1)


def test_families_keep_the_values_that_hardened_folders_store():
    # If these move, as a change in pandas or Arrow could make them, every trained-on.npy readmits its training rows.
    stored = {
        "a ripe pear": 5553099160386005218,
        "RT @ann: A ripe PEAR! https://example.com/p": 5553099160386005218,
        "Crème BRÛLÉE": 1516824522433111116,
        "İKİ ΣΥΚΟΣ Straße": 12563652875414335919,
        "СПЕЛАЯ груша": 17985489771311723370,
        "पका हुआ आम": 1616514740902888305,
        "熟した梨。": 7806347222592810504,
        "pear 🍐": 12312051180512637991,
        "ripe\u00a0pear\u200b": 6306611681512401992,
        "@zoë a pear": 18282920540785109472,
        "?!": 7530760150451770448,
    }
    families = Dataset("x", pd.DataFrame({"text": list(stored), "label": 0})).families
    assert dict(zip(stored, families.tolist(), strict=True)) == stored


def test_the_split_and_the_order_of_a_draw_never_move():
    rows = [{"text": f"poire mûre {number}", "label": number % 2, "id": str(number)} for number in range(20)]
    dataset = Dataset("x", pd.DataFrame(rows))
    assert list(dataset.split()[1].rows.id) == ["3", "8", "13", "14"]
    assert [example.id for example in dataset.draw(6, seed=0)] == ["4", "5", "12", "2", "0", "7"]
    assert [example.id for example in dataset.draw(6, seed=1)] == ["14", "5", "7", "12", "0", "16"]


def test_gate_draws_from_the_test_split_only_when_a_model_was_trained_on_the_data():
    assert len(gate_data(Settings(model="rf"))) == 518
    assert len(gate_data(Settings(model="py:a:b", dataset="starter", baseline="rf"))) == 518
    assert len(gate_data(Settings(model="py:a:b", dataset="starter"))) == 1724
    with pytest.raises(SettingsError, match="--dataset"):
        gate_data(Settings(model="py:a:b"))


def test_training_data_under_another_name_is_left_out(tmp_path):
    public.starter().rows.to_csv(tmp_path / "copy.csv", index=False)
    assert len(gate_data(Settings(model="rf", train_on="starter", dataset=str(tmp_path / "copy.csv")))) == 518


def test_failed_download_gives_the_remedy(monkeypatch):
    monkeypatch.delenv("LIMEGATE_DATA_DIR", raising=False)
    with Server(None) as server, pytest.raises(DataError, match="LIMEGATE_DATA_DIR"):
        public.Download("a/b.csv", server.url, None).fetch()


def test_download_is_checked_and_kept(tmp_path, monkeypatch):
    (tmp_path / "b.csv").write_text("text")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/b.csv"
        with pytest.raises(DataError):
            public.Download("a/wrong.csv", url, "0" * 64).fetch()
        download = public.Download("a/b.csv", url, hashlib.sha256(b"text").hexdigest())
        download.fetch()
        server.shutdown()
    assert download.fetch().read_text() == "text"


def test_public_datasets(public_data):
    davidson, mhs, hatecheck = public.davidson(), public.mhs(), public.hatecheck()
    assert davidson.rows.label.value_counts().to_dict() == {0: 1430, 1: 19190, 2: 4163}
    assert list(groups(davidson)) == ["label hate", "label offensive"]
    assert (len(mhs), mhs.harmful.sum()) == (3586, 999)
    assert "sample" in mhs.notes[0]
    assert (len(functionalities(hatecheck)), len(groups(hatecheck))) == (29, 7)
