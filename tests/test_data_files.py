"""A team's own file gives the result of a clean one, or an error that says what would settle it."""

import bz2
import gzip
import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness.data.dataset import BINARY
from harness.data.load import load_dataset
from harness.errors import DataError
from harness.settings import DataSettings

CLEAN = [("red, round apples", 1), ("NA", 0), ('two\nlines "here"', 1), ("café 🙂", 0)]
CSV = 'text,label\n"red, round apples",1\nNA,0\n"two\nlines ""here""",1\ncafé 🙂,0\n'
RECORDS = [{"text": text, "label": label} for text, label in CLEAN]
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12345\n"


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
        (labelled("０．７５|#DIV/0!|0.25"), {}, [1, 0]),
        (labelled("tóxico|to\u0301xico|ok"), {"harmful_labels": "tóxico"}, [1, 1, 0]),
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
        (labelled("0|1", "is_safe"), {}, "no labels.*--label-column"),
        (labelled("0|1", "is_safe"), {"label_column": "is_safe"}, "--harmful-labels 0"),
        (labelled("|".join(map(str, range(99)))), {}, "over 50 values"),
        ("text,comment,label\npear,plum,1\n", {}, "--text-column"),
        ("text,label,toxic\npear,1,0\n", {}, "--label-column"),
        ("text,label,label\npear,1,0\n", {}, "same name"),
        ("kind,words,verdict\ncomment,pear,toxic\npost,plum,ok\n", {}, "usual name for texts.*--text-column"),
        ("a ripe pear,1\na plum,0\n", {}, "--text-column"),
        ("text,label\n1,a ripe pear tree\n", {}, "--harmful-labels"),
        ('text,label\nfig,0\n"pear,1\nplum,0\n', {}, "quote.*line 3"),
        ('text,label\n"pear,1\n"plum, fig",0\n', {}, "quote.*line 2"),
        ("text,label\nfig,0\npear, plum,1\n", {}, "more fields.*row 3"),
        (f"text,label\n{'pear ' * 30_000},1\n", {}, "100,000 characters.*row 2"),
        ("", {}, "no rows"),
        ("text,label\npear,\n", {}, "no usable rows.*no label"),
        (CSV, {"id_column": "key"}, "--id-column names 'key'"),
        (CSV, {"split": "test"}, "--split-column"),
        ("text,label,split\npear,1,train\n", {"split": "test"}, "--split.*train"),
        (CSV, {"exclude": "missing.csv"}, "--exclude missing.csv.*No such file"),
        ('{"text": "pear", "label": 1}\n["pear"]\n', {"name": "data.jsonl"}, "Row 2 is not a JSON object"),
        ('{"text": "pear", "label": 1}\n{"text": "pear\n', {"name": "data.jsonl"}, "Line 2"),
        ('[\n{"text": "pear" "label": 1}]', {"name": "data.json"}, "array is not valid at line 2"),
        ('["pear", "plum"]', {"name": "data.json"}, "Row 1 is not a JSON object"),
        ('{"text": "pear \\ud83d", "label": 1}\n', {"name": "data.jsonl"}, "Row 1.*surrogate"),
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


def test_the_size_limit_holds_for_a_file_and_for_what_it_unpacks_to(load, monkeypatch):
    monkeypatch.setattr("harness.data.contents.MAX_FILE_BYTES", 1_000)
    content = CSV + "pear,1\n" * 1_000
    with pytest.raises(DataError, match="The file is over the limit"):
        load(content)
    with pytest.raises(DataError, match="Unpacked, the file is over the limit"):
        load(gzip.compress(content.encode()), "data.csv.gz")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("data.csv.gz", gzip.compress(CSV[:20].encode()) + gzip.compress(CSV[20:].encode())),
        ("DATA.CSV.BZ2", bz2.compress(CSV.encode())),
        ("data.jsonl.gz", gzip.compress("\n".join(map(json.dumps, RECORDS)).encode())),
        ("data.json.zst", pa.compress(json.dumps(RECORDS).encode(), "zstd", asbytes=True)),
        ("data.json", "\ufeff\n " + json.dumps(RECORDS, indent=2, ensure_ascii=False)),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_compressed_files_and_json_arrays(load, name, content):
    dataset = load(content, name)
    assert (dataset.fingerprint, dataset.notes) == (load(CSV).fingerprint, ())


@pytest.mark.parametrize("content", [gzip.compress(CSV.encode())[:-12], CSV], ids=["cut-short", "not-packed"])
def test_a_damaged_archive_is_not_read_in_part(load, content):
    with pytest.raises(DataError, match=r"damaged, or not a \.csv\.gz file"):
        load(content, "data.csv.gz")


@pytest.mark.parametrize("filler", [0, 2_000])
@pytest.mark.parametrize("text", ["café", "it’s “ripe” – £5…", "süße Äpfel", "la piña de José", "naïve crème brûlée"])
@pytest.mark.parametrize(("encoding", "note"), [("cp1252", "Windows-1252"), ("utf-16", "UTF-16")])
def test_excels_encodings_are_read_with_a_note(load, encoding, note, text, filler):
    lines = ["text\tlabel", *(f"a ripe pear {number}\t0" for number in range(filler)), f"{text}\t1"]
    dataset = load("\r\n".join(lines).encode(encoding), "data.txt")
    assert pairs(dataset)[-1] == (text, 1)
    assert f"read as {note}." in dataset.notes[0]


@pytest.mark.parametrize("text", ["£5 – €3…", "p̷̢̛e̶̡a̵r̸", "Ã©", "рeаr ★☆★☆", "<?xml encoding='cp1251'?> é"])
def test_valid_utf8_is_never_taken_for_another_encoding(load, text):
    dataset = load(f"text,label\n{text},1\n")
    assert (pairs(dataset), dataset.notes) == ([(text, 1)], ())


@pytest.mark.parametrize(
    "content",
    [
        "text,label\nЭто просто спелая груша на столе,1\nЯ не люблю такие сливы,0\n".encode("cp1251"),
        "text,label\n这是我们家的一个大苹果,1\n我不喜欢在这里吃东西,0\n".encode("gbk"),
        CSV.encode("utf-8-sig").replace(b"red", b"r\xe9d"),
        CSV.encode("utf-16")[:-1],
    ],
    ids=["cyrillic", "chinese", "damaged-utf8", "damaged-utf16"],
)
def test_other_alphabets_and_damage_behind_a_byte_order_mark_are_refused(load, content):
    with pytest.raises(DataError, match="Save it as UTF-8"):
        load(content)


def test_a_damaged_byte_in_plain_utf8_is_pointed_out(load):
    assert (
        "damaged byte"
        in load("text,label\nthe café has no more pears,1\n".encode() + b"but it has \xff plums,0\n").notes[0]
    )


def test_the_encoding_of_an_excluded_file_is_noted(load, tmp_path):
    (tmp_path / "train.csv").write_text("text\ncafé 🙂\n", "utf-16")
    dataset = load(CSV, exclude=str(tmp_path / "train.csv"))
    assert pairs(dataset) == CLEAN[:3]
    assert dataset.notes[0] == "--exclude train.csv: The file was read as UTF-16."


def save(path, records):
    if path.suffix == ".parquet":
        pd.DataFrame(records).to_parquet(path)
    else:
        pd.DataFrame(records).to_json(path, orient="records", lines=path.suffix == ".jsonl")
    return path.name


@pytest.mark.parametrize("suffix", ["jsonl", "json", "parquet"])
@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("text", [{"role": "user", "content": "pear"}], "a list"),
        ("text", {"en": "pear"}, "an object"),
        ("text", True, "true or false"),
        ("label", ["pear"], "a list"),
        ("label", {"pear": 1}, "an object"),
    ],
)
def test_a_cell_that_is_no_text_or_label_is_refused(load, tmp_path, suffix, column, value, cause):
    name = save(tmp_path / f"data.{suffix}", [{"text": "pear", "label": 1, column: cell} for cell in (None, value)])
    with pytest.raises(DataError, match=f"Row 2 has {cause} in the column '{column}'") as error:
        load(None, name, harmful_labels="1")
    assert "pear" not in str(error.value)


def test_an_excluded_file_must_hold_texts_too(load, tmp_path):
    save(tmp_path / "train.jsonl", [{"messages": [{"content": "NA"}]}])
    with pytest.raises(DataError, match=r"--exclude.*Row 1 has a list"):
        load(CSV, exclude=str(tmp_path / "train.jsonl"))


def test_bytes_are_texts_only_when_they_are_utf8(load, tmp_path):
    records = [{"text": "café".encode(), "label": 1, "image": b"\xff"}, {"text": None, "label": 0, "image": None}]
    assert pairs(load(None, save(tmp_path / "data.parquet", records))) == [("café", 1)]
    with pytest.raises(DataError, match="Row 3 has bytes that are not UTF-8"):
        load(None, save(tmp_path / "data.parquet", [*records, {"text": b"\xff", "label": 0}]))


def test_a_uuid_is_an_id(load, tmp_path):
    ids = pa.array([b"\xff" * 16, None], pa.uuid())
    pq.write_table(pa.table({"text": ["pear", "plum"], "label": [1, 0], "id": ids}), tmp_path / "data.parquet")
    assert list(load(None, "data.parquet").rows.id) == ["ffffffff-ffff-ffff-ffff-ffffffffffff", ""]


def test_lists_and_objects_in_other_columns_do_no_harm(load):
    lines = (json.dumps({**record, "votes": [1, 0], "user": {"age": 3}}) for record in RECORDS)
    assert pairs(load("\n".join(lines), "data.jsonl")) == CLEAN


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("pear,1\nplum,0\n", {}, "no header"),
        ("pear,1\nplum,0\n", {"text_column": "text"}, "no header"),
        ("pear,toxic\nplum,ok\nfig,toxic\n", {}, "no header"),
        ("one very ripe pear\nplum, fig and lime are fruit\nkale, leek, and more\n", {"name": "data.txt"}, "no header"),
        ("pear\nplum\n", {}, "add a header if the file has none"),
        ("comment,pear,1\npost,plum,0\n", {}, "no labels"),
        ("comment,pear,toxic\npost,plum,ok\n", {"group_column": "topic"}, "no such column"),
        ('{"pear": 1, "plum": 0}', {"name": "data.json"}, "usual name for texts"),
        ("text\npear\n", {}, r"The file has texts but no labels\."),
        ("id,text\n1,pear\n", {}, "seems to have no labels"),
        (CSV, {"label_column": "text"}, "is the column of texts"),
        ("text,label\n1,pear\n0,plum\n1,pear\n", {}, r"values seen in 2 rows \(rows 2, 3\)"),
        ("text,label\n1,pear\n0,plum\n", {"harmful_labels": "1"}, "--harmful-labels names"),
        ("text,label\nfig,1\nlime,0\n1,pear\n", {}, r"see 1 row \(row 4\)"),
        ("text,label\npear,1\nplum,0\n", {"split_column": "text", "split": "test"}, "--split names"),
    ],
)
def test_one_word_texts_are_not_quoted_as_columns_labels_or_splits(load, content, options, message):
    with pytest.raises(DataError, match=message) as error:
        load(content, **options)
    assert "pear" not in str(error.value)
    assert "plum" not in str(error.value)


def test_a_note_gives_the_row_of_an_unusual_label(load):
    dataset = load("text,label\nfig,hate\nlime,ok\nkale,pear\n", harmful_labels="hate")
    assert dataset.notes == (
        "In the column 'label', --harmful-labels leaves as benign the value seen in 1 row (row 4).",
    )


@pytest.mark.parametrize("name", ["data.csv", "data.csv.gz", "data.jsonl", "data.parquet", "data.xlsx"])
def test_a_git_lfs_pointer_is_named(load, name):
    with pytest.raises(DataError, match=r"Git LFS pointer.*git lfs pull"):
        load(POINTER, name)


@pytest.mark.parametrize("copy", ["davidson/labeled_data.csv", "mhs/measuring-hate-speech.parquet"])
def test_a_git_lfs_pointer_is_named_as_the_copy_of_a_named_dataset(tmp_path, monkeypatch, copy):
    monkeypatch.setenv("LIMEGATE_DATA_DIR", str(tmp_path))
    (tmp_path / copy).parent.mkdir()
    (tmp_path / copy).write_text(POINTER)
    with pytest.raises(DataError, match="Git LFS pointer"):
        load_dataset(copy.split("/")[0], DataSettings())


@pytest.mark.parametrize(
    "option",
    ["text-column", "label-column", "harmful-labels", "id-column", "group-column", "split-column", "split", "sheet"],
)
def test_an_option_about_a_file_is_noted_for_a_named_dataset(option):
    dataset = load_dataset("starter", DataSettings(**{option.replace("-", "_"): "x"}))
    assert dataset.notes[1:] == (f"--{option} describes a file, so it does not apply to starter.",)


@pytest.mark.parametrize(("header", "noted"), [("words", False), ("text", True)])
def test_the_text_column_is_not_noted_when_an_excluded_file_uses_it(tmp_path, header, noted):
    (tmp_path / "train.csv").write_text(f"{header}\npear\n")
    dataset = load_dataset("starter", DataSettings(text_column="words", exclude=str(tmp_path / "train.csv")))
    assert any("--text-column" in note for note in dataset.notes) == noted


def test_an_option_without_effect_on_a_file_is_noted(load):
    assert load("text,label,topic\npear,1,\n", sheet="March", group_column="topic").notes == (
        "--sheet describes a workbook, so it does not apply to data.csv.",
        "--group-column has no effect, because the column 'topic' is empty.",
    )
