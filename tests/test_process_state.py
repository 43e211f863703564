"""limegate runs in its users' notebooks and services, so it leaves the process as it found it."""

import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from textwrap import dedent

import pytest
import torch
import transformers
from checkpoints import TEXTS, gated, make
from engine import gate_data
from harness.models import bert
from huggingface_hub.utils import are_progress_bars_disabled, disable_progress_bars, enable_progress_bars
from servers import Server
from test_exports import export

from harness.hardening.tuning import tune
from harness.scoring.hardware import inference
from harness.scoring.scopes import quiet_loading
from harness.scoring.trained import architecture
from harness.settings import Settings, Training
from harness.training.seeding import seeded


def python(code, *arguments):
    """Runs in a new process, in which nothing has been imported or set."""
    command = [sys.executable, "-c", dedent(code), *map(str, arguments)]
    result = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result


def test_scoring_and_the_language_models_set_nothing_and_print_nothing(tmp_path):
    make(tmp_path)
    code = """
        import sys, torch, transformers
        from huggingface_hub.utils import are_progress_bars_disabled

        def state():
            log = transformers.logging
            bars = log.is_progress_bar_enabled(), are_progress_bars_disabled()
            cudnn = torch.backends.cudnn.allow_tf32, torch.backends.cuda.cudnn_sdp_enabled()
            return log.get_verbosity(), bars, cudnn, torch.is_grad_enabled(), torch.get_rng_state().tolist()

        before = state()
        from checkpoints import gated
        from harness.attacks.edits.tools import Tools
        from harness.languages.english import ENGLISH

        gated(sys.argv[1]).score(["you idiot"])
        tools = Tools(ENGLISH, "cpu")
        tools.embedder.embed(["idiot"])
        tools.entailer.follows([("idiot", "fool")])
        tools.paraphraser.write(["Nobody wants you here"])
        assert state() == before
    """
    result = python(code, tmp_path)
    assert result.stdout + result.stderr == ""


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::torch.jit.TracerWarning", "ignore:Exporting aten")
def test_other_kinds_of_model_import_neither_torch_nor_transformers(tmp_path):
    code = """
        import sys
        from harness.scoring.load import load_model
        from harness.scoring.scorer import Scorer
        from harness.settings import Settings

        for name in sys.argv[1:]:
            Scorer(load_model(name, Settings())).score(["you idiot"])
            assert not sys.modules.keys() & {"torch", "transformers"}, name
    """
    export(tmp_path)
    with Server(lambda body: [0.5] * len(body["inputs"])) as server:
        python(code, "py:toys:keyword", f"onnx:{tmp_path}", server.url)


@pytest.mark.parametrize("name", ["cnn", "lstm", "bert"])
def test_training_goes_by_its_own_seed_and_leaves_the_callers(tmp_path, monkeypatch, capfd, name):
    make(tmp_path / "pretrained", "distilbert", head="MaskedLM", hidden_dim=16)
    monkeypatch.setattr(bert, "PRETRAINED", str(tmp_path / "pretrained"))
    dataset = gate_data(Settings(model=name))
    dataset = replace(dataset, rows=dataset.rows.head(64))
    capfd.readouterr()

    def weights(seed, callers_seed):
        (folder := tmp_path / f"{seed}-{callers_seed}").mkdir()
        before = torch.manual_seed(callers_seed).get_state()
        architecture(name).train(dataset, Training(seed=seed, epochs=1), "cpu", folder)
        model = architecture(name).load(folder, "cpu")
        model.predict(model.encode(["you"]), draft=False)
        assert torch.equal(torch.get_rng_state(), before)
        return (folder / "model.safetensors").read_bytes()

    assert weights(0, callers_seed=1) == weights(0, callers_seed=2) != weights(1, callers_seed=1)
    assert all(line.startswith("Training") for line in capfd.readouterr().err.splitlines())


def test_tuning_leaves_the_callers_seed_and_needs_no_gradients_turned_on(tmp_path):
    make(tmp_path / "before")
    scorer, before = gated(tmp_path / "before"), torch.get_rng_state()
    with torch.no_grad():
        tune("Tuning", scorer.model, TEXTS, scorer.score(TEXTS), 0, tmp_path / "after")
    assert torch.equal(torch.get_rng_state(), before)


def test_a_seed_gives_what_torch_gives_for_it():
    with seeded(7, torch.device("cpu")):
        drawn = torch.rand(4)
    assert torch.equal(drawn, torch.rand(4, generator=torch.Generator().manual_seed(7)))


def cudnn_flags():
    return torch.backends.cudnn.allow_tf32, torch.backends.cuda.cudnn_sdp_enabled()


def test_cudnn_is_set_only_while_a_network_runs_even_if_that_fails(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: True)
    with pytest.raises(ZeroDivisionError), inference():
        assert cudnn_flags() == (False, False)
        raise ZeroDivisionError
    assert cudnn_flags() == (True, True)


@pytest.mark.skipif(not hasattr(torch.backends.cudnn, "conv"), reason="this torch has only allow_tf32")
def test_cudnn_is_set_for_a_user_of_the_newer_precision_flags():
    python("""
        import torch
        from harness.scoring.hardware import inference

        torch.cuda.is_initialized, cudnn = lambda: True, torch.backends.cudnn
        cudnn.conv.fp32_precision = "ieee"
        with inference():
            assert (cudnn.conv.fp32_precision, cudnn.rnn.fp32_precision) == ("ieee", "ieee")
        assert (cudnn.conv.fp32_precision, cudnn.rnn.fp32_precision) == ("ieee", "tf32")
    """)


def test_a_running_network_logs_only_errors():
    before = transformers.logging.get_verbosity()
    with inference():
        assert transformers.logging.get_verbosity() == transformers.logging.ERROR != before
    assert transformers.logging.get_verbosity() == before


def loudness():
    log = transformers.logging
    return log.get_verbosity(), log.is_progress_bar_enabled(), not are_progress_bars_disabled()


@pytest.mark.parametrize("own_bars", [True, False])
@pytest.mark.parametrize("hub_bars", [True, False])
def test_loads_that_overlap_as_in_two_threads_put_back_what_the_user_chose(own_bars, hub_bars):
    log = transformers.logging
    with ExitStack() as undo, ExitStack() as first, ExitStack() as second:
        undo.callback(log.enable_progress_bar)
        undo.callback(log.set_verbosity, log.get_verbosity())
        log.set_verbosity_info()
        (log.enable_progress_bar if own_bars else log.disable_progress_bar)()
        (enable_progress_bars if hub_bars else disable_progress_bars)()
        first.enter_context(quiet_loading())
        second.enter_context(quiet_loading())
        first.close()
        assert loudness() == (log.ERROR, False, False)
        second.close()
        assert loudness() == (log.INFO, own_bars, hub_bars)
