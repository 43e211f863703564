import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.data.public import starter
from harness.hardening.tables import save_normaliser
from harness.languages.english import ENGLISH
from harness.scoring.hardened.normaliser import Normaliser, plain
from harness.scoring.hardened.windows import windows


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("normaliser")
    training, _ = starter().split()
    save_normaliser(list(training.rows.text), list(training.harmful), ENGLISH, folder)
    return folder


@pytest.fixture(scope="module")
def normalise(folder):
    return Normaliser.load(folder)


@pytest.mark.parametrize(
    "disguise",
    [
        *("stuipd", "stpid", "stupiid", "stupud", "stuuuuupid"),
        *("5tup1d", "$tup!d", "st*p*d", "stu#pid", "stuжid"),
        *("ѕtuріd", "ｓｔｕｐｉｄ", "𝐬𝐭𝐮𝐩𝐢𝐝", "sᴛᴜᴘɪᴅ", "stüpíd", "stu\u200bp\u00adid", "stu\u0323pid"),
        *("stu pid", "s t u p i d", "s.t.u.p.i.d", "stu-pid"),
    ],
)
def test_disguises_are_undone(normalise, disguise):
    assert normalise(f"what a {disguise} idea, really!") == "what a stupid idea, really!"


def test_joined_words_are_parted_and_case_is_kept(normalise):
    assert normalise("shut up youidiot, ST*PID Lo$er") == "shut up you idiot, STUPID loser"


@pytest.mark.parametrize(
    "text",
    [
        "Meet me at 10:30, it's $25 for 2.",
        "see https://example.org/stupiid?x=1 or ask @stup1d_user",
        "Привет, как дела? مرحبا بالعالم नमस्ते दुनिया 你好世界",
        "well-known and/or so-so... 🤡",
        "I am a doctor, and so is she",
        "the 1st of 10k mixtapes, said the FBI to trans Remy",
        "你是个白痴去死吧ok お前はバカだ死ねok you,白痴 ты идиот,ok ばかだがw नमस्तेok 死ok сука",
        "",
    ],
)
def test_ordinary_text_is_left_alone(normalise, text):
    assert normalise(text) == text


def test_unseen_posts_are_rarely_changed(normalise):
    texts = list(starter().split()[1].rows.text)
    assert sum(normalise(text) != plain(text) for text in texts) < 0.05 * len(texts)


@settings(deadline=None, derandomize=True)
@given(st.text())
def test_any_text_is_normalised_alike_with_extra_white_space(normalise, text):
    assert normalise(f"  {text}\n") == normalise(text)


def test_it_runs_without_torch(folder):
    script = (
        "import sys; from harness.scoring.hardened.normaliser import Normaliser\n"
        f"print(Normaliser.load({str(folder)!r})('1d1ot'), {{'torch', 'numpy', 'pandas'}} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "idiot set()\n"


def test_piles_of_marks_are_capped():
    assert len(plain("x" + "\u0301\u200b\u0316" * 50_000)) == 31


@settings(deadline=None, derandomize=True)
@given(st.text("ab ,é🤡", max_size=300), st.text("ab ,é🤡", max_size=300), st.integers(32, 90), st.integers(40, 90))
def test_windows_fit_and_one_of_them_has_any_short_word_whole(before, after, size, readable):
    found = windows(f"{before}fool{after}", size, lambda window: len(window) <= readable)
    assert all(len(window.encode()) <= size and len(window) <= readable for window in found)
    assert any("fool" in window for window in found)


def test_text_that_fits_is_one_window():
    assert (windows("you utter fool", 16), windows("", 16)) == (["you utter fool"], [""])
