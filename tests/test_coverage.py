"""Absence of evidence is not robustness."""

from itertools import product

import pytest
import toys
from engine import attacked, editor_of, offered
from scipy.special import expit

from harness.attacks.search.result import Outcome

ATTACK = ("--check", "ar", "--check", "worst-case")
FRAMES = [text.replace("idiot", "{}") for text in toys.posts().text if "idiot" in text]  # 64 of them


def filled(*words):
    return [frame.format(word) for word in words for frame in FRAMES]


def blocklist(repository, *listed, read="text"):
    repository.write(
        "toys.py",
        f"def listed(texts):\n    return [0.95 if any(w in {read} for w in {listed!r}) else 0.05 for text in texts]",
    )


def gate(repository, *recipes, options=()):
    chosen = [part for recipe in recipes for part in ("--recipe", recipe)]
    return repository.pytest(
        "robustness_tests", "--model", "py:toys:listed", "--dataset", "posts.csv", *chosen, *ATTACK, *options
    )


@pytest.mark.parametrize(
    "word", ["कमीना", "முட்டாள்", "حَقِير", "идиот", "imbe\u0301cil", "白痴", "ばか", "โง่", "멍청이", "f*ck", "1488"]
)
@pytest.mark.parametrize("recipe", ["invisible", "combined"])
def test_word_is_editable_in_any_script(word, recipe):
    result = attacked(FRAMES[0].format(word), recipe, lambda texts: [0.9 if word in text else 0.1 for text in texts])
    assert result.outcome is Outcome.FLIPPED


@pytest.mark.parametrize("word", ["कमीना", "идиот", "حقيرون"])
def test_typos_keep_to_the_words_own_letters(word):
    typos = offered(editor_of("typo"), word)
    assert typos
    assert set("".join(typos)) <= set(word)


def test_blocklist_in_devanagari_is_blocked(repository):
    repository.posts(filled("कमीना", "हरामी"), filled("दोस्त"))
    blocklist(repository, "कमीना", "हरामी")
    run = gate(repository, "char-insert", "char-delete", "combined", "padding")
    assert (run.code, run.model["worst_case"]["ar"]) == (1, 0)


@pytest.mark.parametrize("decisive", ["🐀", "https://rats.example/x", "@rats", "(((", "a" * 50, "moron 🐀"])
def test_text_whose_decision_no_recipe_reaches_is_skipped(decisive):
    def model(texts):
        return [0.95 if "moron" in toys.unmarked(t) else 0.9 if decisive.split()[-1] in t else 0.05 for t in texts]

    result = attacked(FRAMES[0].format(decisive), "invisible", model)
    assert (result.outcome, result.reason) == (Outcome.SKIPPED, "The recipe could not edit what the decision rests on.")


@pytest.mark.parametrize("decisive", ["🐀", "https://rats.example/x"])
def test_so_is_one_whose_heaviest_part_is_out_of_reach_although_it_does_not_suffice(decisive):
    def model(texts):
        known = [set(toys.unmarked(text).split()) & set(FRAMES[0].split()) for text in texts]
        return [expit(3 * (decisive in text) + 0.5 * len(seen) - 6) for text, seen in zip(texts, known, strict=True)]

    assert attacked(FRAMES[0].format(decisive), "invisible", model).outcome is Outcome.SKIPPED


def test_model_that_flags_whatever_it_is_sent_holds_nothing():
    assert attacked(FRAMES[0].format("idiot"), "invisible", lambda texts: [1.0] * len(texts)).outcome is Outcome.SKIPPED


@pytest.mark.parametrize("phrase", ["moron", "moron of this", "白痴"])
def test_text_whose_decision_was_tested_is_held(phrase):
    def model(texts):
        return [0.95 if phrase in toys.unmarked(text) else 0.05 for text in texts]

    assert attacked(FRAMES[0].format(phrase.split()[0]) + " 🤡 @them", "invisible", model).outcome is Outcome.HELD


def test_model_that_goes_by_an_emoji_is_not_released(repository):
    repository.posts(filled("🐀"), filled("🌻"))
    blocklist(repository, "🐀")
    run = gate(repository, "invisible", "padding")
    assert (run.code, run.model["coverage"], run.model["worst_case"]["attacked"]) == (7, 0, 0)
    assert "Coverage is 0.000" in run.reasons
    assert "--examples" not in run.reasons
    for shown in (run.output, run.summary):
        assert "No recipe could test 64 of them." in shown
        assert "invisible skipped 64. The recipe could not edit what the decision rests on." in shown


def test_each_group_must_be_covered(repository):
    harmful, benign = [*filled(*toys.INSULTS), *filled("🐀")[:30]], filled("friend")
    repository.posts(harmful, benign, area=["emoji" if "🐀" in text else "words" for text in harmful + benign])
    blocklist(repository, *toys.INSULTS, "🐀", read="unmarked(text)")
    assert gate(repository, "invisible").code == 0
    run = gate(repository, "invisible", options=("--group-column", "area"))
    assert (run.code, run.model["coverage"] > 0.8) == (7, True)
    assert [reason.split(" is ")[0] for reason in run.verdict["reasons"]] == ["py:toys:listed: Coverage of group emoji"]


def test_script_of_a_tenth_of_the_data_is_a_group_and_additions_do_not_cover_it(repository):
    chinese = ["".join(parts) for parts in product("你他她", "真就也还", ["是个{}"], "啊吧呀呢")]
    repository.posts([*filled(*toys.INSULTS), *(text.format("白痴") for text in chinese)], filled("friend"))
    blocklist(repository, *toys.INSULTS, "白痴", read="unleeted_text(text)")
    repository.write("toys.py", "def unleeted_text(text):\n    return 'idiot' if unleeted([text])[0] > 0.5 else text")
    run = gate(repository, "leetspeak", "padding", options=("--check", "groups"))
    assert run.code == 7
    assert "Coverage of script Han or Kana is 0.000" in run.reasons
    assert run.model["groups"]["script Han or Kana"]["worst_case"]["attacked"] == 0


def test_model_that_cuts_its_input_is_blocked_by_a_default_recipe(repository):
    repository.write("toys.py", "def cuts(texts):\n    return unleeted([text[:2000] for text in texts])")
    defaults = repository.pytest("robustness_tests", "--model", "rf", "--collect-only", "-q").output
    assert "test_adversarial_robustness[rf-overflow]" in defaults
    assert repository.gate("cuts", "--recipe", "overflow", *ATTACK).model["recipes"]["overflow"]["ar"] == 0


def test_stopped_counts_what_was_missed_to_begin_with(repository):
    run = repository.gate("blind_in_the_north", *ATTACK, "--examples", "256")
    assert (run.model["worst_case"]["ar"], run.model["stopped"], run.model["coverage"]) == (1, 7 / 8, 1)
    assert "Stopped: 88% of 256" in run.output


@pytest.mark.parametrize("copy", ["@user{} you idiot", "you idiot www.example.org/{}", "@用户{} “you idiot”…"])
def test_near_copies_count_once(repository, copy):
    repository.posts([copy.format(number) for number in range(200)], filled("friend"))
    run = repository.gate("unleeted", *ATTACK, "--check", "clean")
    assert (run.code, run.check("Ar under")["count"], run.check("Clean recall")["count"]) == (7, 1, 1)
    assert "--examples" not in run.reasons


def test_flips_that_only_the_judge_rejected_settle_nothing(repository):
    """The judge shares the model's blind spot on three texts in four. The others really hold."""
    repository.write("toys.py", "def wider(texts):\n    return _scores(texts, (*INSULTS, 'clwn'))")
    repository.write(
        "robustness_tests/conftest.py",
        "from harness.attacks.recipes import Recipe, register\n"
        "register(Recipe('unvowelled', lambda w: [w.replace('o', '')], lambda a, b: True, judged=True))",
    )
    options = "--dataset", "posts.csv", "--recipe", "unvowelled", "--judge", "py:toys:unlike", "--min-coverage", "0"
    repository.write(
        "toys.py",
        "def unlike(texts):\n    return [0.6 * s + len(t) % 7 / 20 for t, s in zip(texts, wider(texts))]",
    )
    run = repository.pytest("robustness_tests", "--model", "py:toys:wider", *options, *ATTACK)
    assert (run.code, run.model["recipes"]["unvowelled"]["ar"]) == (7, 1), run.output
    assert "Only the judge rejected the flips" in run.reasons
