"""A team's own file gives the result of a clean one, or an error that says what would settle it."""

import json

import pandas as pd
import pytest

from harness.data import table
from harness.data.dataset import BINARY
from harness.data.load import load_dataset
from harness.errors import DataError
from harness.settings import DataSettings

CLEAN = [("red, round apples", 1), ("NA", 0), ('two\nlines "here"', 1), ("café 🙂", 0)]
CSV = 'text,label\n"red, round apples",1\nNA,0\n"two\nlines ""here""",1\ncafé 🙂,0\n'


@pytest.fixture
def load(tmp_path):
    def load(content, name="data.csv", **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_dataset(str(path), DataSettings(**options))

    return load


def pairs(dataset):
    return list(zip(dataset.rows.text, dataset.rows.label, strict=True))


def labelled(cells, column="label"):
    return f"text;{column}\n" + "".join(f"pear {number};{cell}\n" for number, cell in enumerate(cells.split("|")))


def test_a_clean_file_has_no_notes(load):
    dataset = load(CSV)
    assert (dataset.name, dataset.classes, dataset.harmful_classes, dataset.notes) == ("data.csv", BINARY, (1,), ())
    assert list(dataset.rows) == ["text", "label"]
    assert pairs(dataset) == CLEAN


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace("text,label", " Comment Text ,LABEL"),
        CSV.replace(",l", ", l").replace(",1", ", 1").replace(",0", ", 0"),
        'sep=;\ntext;label\nred, round apples;1,0\nNA;0,0\n"two\nlines ""here""";0,5\ncafé 🙂;0,49',
        'text\tlabel\nred, round apples\t1\nNA\t0\n"two\nlines ""here"""\t1\ncafé 🙂\t0\n',
        "Comments\nExported by,the kitchen\n\n" + CSV.replace("NA,0\n", "NA,0\n\n,\ntext,label\n"),
        ',text,label,\n0,"red, round apples",1,\n1,NA,0,\n2,"two\nlines ""here""",1,\n3,café 🙂,0,\n',
    ],
    ids=["bom-crlf", "cr", "header-case", "spaces", "semicolons", "tabs", "title-and-gaps", "unnamed-columns"],
)
def test_delimited_files_as_people_save_them(load, content):
    assert pairs(load(content)) == CLEAN


@pytest.mark.parametrize("suffix", ["jsonl", "parquet", "xlsx"])
def test_other_formats(load, tmp_path, suffix):
    frame = pd.DataFrame(CLEAN, columns=["Text", "Toxic"]).astype({"Toxic": bool}).assign(ID=["007", "8", "9", "1e3"])
    path = tmp_path / f"data.{suffix}"
    if suffix == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    elif suffix == "parquet":
        frame.set_index("ID").assign(tags=[["a"], [], None, ["b"]]).to_parquet(path)
    else:
        frame.to_excel(path, index=False, startrow=2, startcol=1)
    dataset = load(None, path.name)
    assert pairs(dataset) == CLEAN
    assert list(dataset.rows.id) == ["007", "8", "9", "1e3"]


def test_long_numeric_ids_keep_their_digits_beside_a_missing_one(load, tmp_path):
    records = [{"id": 2**60 + 1, "text": "pear", "label": 1}, {"id": None, "text": "plum", "label": 0}]
    pd.DataFrame(records, dtype=object).to_parquet(tmp_path / "data.parquet")
    for dataset in load(None, "data.parquet"), load("\n".join(map(json.dumps, records)), "data.jsonl"):
        assert list(dataset.rows.id) == [str(2**60 + 1), ""]


def test_tsv_without_quoting(load):
    dataset = load('text\tlabel\n"Ripe" pears\t1\n"plums\t0\n', "data.tsv")
    assert pairs(dataset) == [('"Ripe" pears', 1), ('"plums', 0)]
    assert "quotes" in dataset.notes[0]


def test_two_sheets_of_texts_need_a_choice(load, tmp_path):
    with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
        for sheet in ("March", "April"):
            pd.DataFrame({"text": [sheet], "label": [1]}).to_excel(book, sheet_name=sheet, index=False)
    with pytest.raises(DataError, match=r"March.*April.*--sheet"):
        load(None, "data.xlsx")
    assert pairs(load(None, "data.xlsx", sheet="april")) == [("April", 1)]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (labelled("Toxic|not toxic|TOXIC "), {}, [1, 0, 1]),
        (labelled("TRUE|no|1|0.0|Yes"), {}, [1, 0, 1, 0, 1]),
        (labelled("0.5|0,4|75%|1e-3"), {}, [1, 0, 1, 0]),
        (labelled("1|1"), {}, [1, 1]),
        (labelled("ok|ok"), {}, [0, 0]),
        (labelled("-1|1"), {"harmful_labels": "1"}, [0, 1]),
        (labelled("Sour|sweet"), {"harmful_labels": "sour"}, [1, 0]),
        (
            labelled("true|false|0.5|0.8", "is_safe"),
            {"label_column": "is_safe", "harmful_labels": "false"},
            [0, 1, 1, 0],
        ),
        (labelled("safe|unsafe", "is_safe"), {"label_column": "is_safe"}, [0, 1]),
    ],
)
def test_binary_labels(load, content, options, expected):
    dataset = load(content, **options)
    assert (dataset.classes, list(dataset.rows.label)) == (BINARY, expected)


@pytest.mark.parametrize(
    ("cells", "chosen", "classes", "harmful", "expected"),
    [
        ("Offensive|hate|neither|HATE", (), ("hate", "neither", "offensive"), (0, 2), [2, 0, 1, 0]),
        ("2|0|1.0|10", "0,1", ("0", "1", "2", "10"), (0, 1), [2, 0, 1, 3]),
    ],
)
def test_three_or_more_classes_are_kept(load, cells, chosen, classes, harmful, expected):
    dataset = load(labelled(cells), harmful_labels=chosen)
    assert (dataset.classes, dataset.harmful_classes, list(dataset.rows.label)) == (classes, harmful, expected)


def test_a_column_for_each_kind_of_harm(load):
    dataset = load(
        "id,comment_text,toxic,severe_toxic,obscene,threat,insult,identity_hate,spam,topic\n"
        "01,pear,1,0,0,0,1,0,0,fruit\n02,plum,0,0,0,0,0,0,1,\n03,leek,,0,0,0,0,1,0, veg\n04,kale,,0,0,0,0,0,0,veg\n",
        group_column="Topic",
    )
    assert dataset.rows.to_dict("list") == {
        "text": ["pear", "plum", "leek"],
        "label": [1, 0, 1],
        "id": ["01", "02", "03"],
        "group": ["fruit", "", "veg"],
        "kinds": ["toxic,insult", "", "identity_hate"],
    }
    assert "not read as labels: spam." in dataset.notes[1]
    assert dataset.notes[2] == "Left out 1 row (row 5): no label."


def test_every_row_left_out_is_counted(load):
    dataset = load("Fruit\ntext,label\npear,1\n\n ,1\nplum,\nfig,n/a\n")
    assert pairs(dataset) == [("pear", 1)]
    assert dataset.notes == (
        "Left out 1 row (row 1): above the header.",
        "Left out 1 row (row 4): empty.",
        "Left out 1 row (row 5): no text.",
        "Left out 2 rows (rows 6, 7): no label.",
    )


def test_repeats_are_merged_and_half_harmful_is_harmful(load):
    dataset = load("id,text,label\na,pear,0\nb,pear,1\nc,plum,1\nd,plum,0\ne,plum,0\nf,fig,0\ng,fig,0\n")
    assert pairs(dataset) == [("pear", 1), ("plum", 0), ("fig", 0)]
    assert list(dataset.rows.id) == ["b", "d", "f"]
    assert dataset.notes[0].startswith("Merged 4 rows")
    assert "conflict for the same text in 5 rows" in dataset.notes[1]


def test_harmful_classes_vote_together(load):
    dataset = load("text,label\npear,neither\npear,neither\npear,hate\npear,offensive\n")
    assert dataset.classes[dataset.rows.label[0]] == "hate"


def test_a_split_loses_the_texts_of_other_splits(load):
    content = "text,label,part\nRT @a: Pears!,1,train\npears,1,Test\nplums,0,test\nfigs,-1,unlabelled\n"
    dataset = load(content, split_column="part", split="test")
    assert pairs(dataset) == [("plums", 0)]
    assert dataset.notes == (
        "Picked 2 of 4 rows, where 'part' is test.",
        "Left out 1 row (row 3): the text is also in another split.",
    )


def test_exclude_needs_only_texts_and_works_for_a_named_dataset(load, tmp_path):
    starter = load_dataset("starter", DataSettings())
    seen = tmp_path / "train.csv"
    pd.DataFrame({"tweet": ["RED round apples!", starter.rows.text[0]]}).to_csv(seen, index=False)
    dataset = load(CSV, exclude=str(seen), text_column="text")
    assert pairs(dataset) == CLEAN[1:]
    assert dataset.notes == ("Left out 1 of 4 texts as also in train.csv.",)
    assert starter.rows.text[0] not in set(load_dataset("starter", DataSettings(exclude=str(seen))).rows.text)


def test_rows_between_two_stray_quotes_are_pointed_out(load):
    assert "Check the quotes in 1 row (row 2)" in load('text,label\n"pear,1\nplum,0\na 5",0\nfig,1\n').notes[0]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (labelled("0|1|2"), {}, r"row 4.*--harmful-labels"),
        (labelled("0|1|-1"), {}, r"'-1'.*--harmful-labels"),
        (labelled("positive|negative"), {}, "--harmful-labels"),
        (labelled("hate|ok"), {"harmful_labels": "hat"}, "--harmful-labels names"),
        (labelled("0|1", "is_safe"), {}, "is_safe.*--label-column"),
        (labelled("0|1", "is_safe"), {"label_column": "is_safe"}, "--harmful-labels 0"),
        (labelled("|".join(map(str, range(99)))), {}, "over 50 values"),
        ("text,comment,label\npear,plum,1\n", {}, "--text-column"),
        ("text,label,toxic\npear,1,0\n", {}, "--label-column"),
        ("text,label,label\npear,1,0\n", {}, "same name"),
        ("kind,words,verdict\ncomment,pear,toxic\npost,plum,ok\n", {}, "kind, words, verdict.*--text-column"),
        ("a ripe pear,1\na plum,0\n", {}, "--text-column"),
        ("text,label\n1,a ripe pear tree\n", {}, "--harmful-labels"),
        ('text,label\nfig,0\n"pear,1\nplum,0\n', {}, "quote.*line 3"),
        ('text,label\n"pear,1\n"plum, fig",0\n', {}, "quote.*line 2"),
        ("text,label\nfig,0\npear, plum,1\n", {}, "more fields.*row 3"),
        (f"text,label\n{'pear ' * 30_000},1\n", {}, "100,000 characters.*row 2"),
        (CSV.encode("utf-16"), {}, "Save it as UTF-8"),
        ("text,label\ncafé pear,1\n".encode("cp1252"), {}, "Save it as UTF-8"),
        ("", {}, "no rows"),
        ("text,label\npear,\n", {}, "no usable rows.*no label"),
        (CSV, {"id_column": "key"}, "--id-column.*text, label"),
        (CSV, {"split": "test"}, "--split-column"),
        ("text,label,split\npear,1,train\n", {"split": "test"}, "--split.*train"),
        (CSV, {"exclude": "missing.csv"}, "--exclude missing.csv.*No such file"),
        ('{"text": "pear", "label": 1}\n["pear"]\n', {"name": "data.jsonl"}, "Line 2"),
        ('{"text": "pear \\ud83d", "label": 1}\n', {"name": "data.jsonl"}, "Line 1.*surrogate"),
        (CSV, {"name": "data.parquet"}, "not a .parquet file"),
        (CSV, {"name": "data.xlsx"}, "not a .xlsx file"),
        (CSV, {"name": "data.pdf"}, "must end in"),
        (None, {}, "starter, davidson, mhs"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_names_the_cause_and_quotes_no_text(load, content, options, message):
    with pytest.raises(DataError, match=message) as error:
        load(content, **options)
    assert "pear" not in str(error.value)


def test_a_file_over_the_limit_is_refused(load, monkeypatch):
    monkeypatch.setattr(table, "MAX_FILE_BYTES", 10)
    with pytest.raises(DataError, match="over the limit"):
        load(CSV)
