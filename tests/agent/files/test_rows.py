import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.files import rows as reader
from agent.files.cells import from_cell, to_cell
from agent.files.rows import BadRow, FileError, Row, read_rows

WANTED = [("1", 'Café shows "undefined", then; hangs\non line two'), ("2", "支付页面打不开")]
JSONL = "".join(json.dumps({"id": int(id), "text": text}, ensure_ascii=False) + "\n" for id, text in WANTED)


def table(rows=WANTED, header=("id", "text"), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows])
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content):
        (path := tmp_path / "reports").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return list(read_rows(path))

    return read


SAVED = {
    "csv": table(),
    "semicolons": table(delimiter=";"),
    "tabs in UTF-16": table(delimiter="\t").encode("utf-16"),
    "byte-order mark": table().encode("utf-8-sig"),
    "old Mac": table(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "sep line": "sep=;\n" + table(delimiter=";"),
    "title rows": "Summary, March\n,\n\n" + table(),
    "capitals": table(header=(" ID ", "Text")),
    "empty rows and columns": table([(*WANTED[0], ""), ("", "", ""), (), WANTED[1]]),
    "two files joined": table(WANTED[:1]) + "\ufeff" + table(WANTED[1:]),
    "jsonl": JSONL,
    "jsonl from Windows": ("\n" + JSONL).replace("\n", "\r\n").encode("utf-16"),
    "indented by jq": "\n".join(json.dumps(json.loads(line), indent=2) for line in JSONL.splitlines()),
    "fenced list": f"```json\n{json.dumps([*map(json.loads, JSONL.splitlines())], indent=2)}\n```\n\x1a",
    "json list": json.dumps([{"ID": id, "Text": text} for id, text in WANTED], indent=2),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, form):
    assert [(row.id, row.text) for row in read(SAVED[form])] == WANTED


@pytest.mark.parametrize(
    "content",
    [
        "id,title,text\n1,Export fails,With a 500\n",
        'id,title,text\n1,Export fails,"Export fails\n\nWith a 500"\n',
        "title,body,text\nExport fails,With a 500,\n",
        'Description,Priority\n"Export fails\n\nWith a 500",P1\n',
    ],
)
def test_a_report_is_read_whole_and_once_whichever_columns_hold_it(read, content):
    assert [row.text for row in read(content)] == ["Export fails\n\nWith a 500"]


def test_a_trackers_title_and_body_are_the_text(read):
    (row,) = read("Issue key,Summary,Description\nOPS-7,Export fails,With a 500\n")
    assert (row.id, row.text) == ("OPS-7", "Export fails\n\nWith a 500")


def test_a_row_without_an_id_is_known_by_its_number(read):
    assert [row.id for row in read('{"text": "a"}\n\n{"text": "b", "id": 0}\n{"text": "c"}')] == [
        "1",
        "0",
        "4",
    ]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (b'{"text": ', "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b"7", "not a JSON object"),
        (b'{"id": 2}', "no `text`"),
        (b'{"text": ["a"]}', "not a string"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_line_is_named_and_the_rest_are_read(read, line, problem):
    first, bad, last = read(b'{"text": "a"}\n' + line + b'\n{"text": "c"}\n')
    assert (first.text, bad.number, last.text) == ("a", 2, "c")
    assert problem in bad.problem


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (b'2,"never closed', "quote"),
        (b'2,"Save" fails', "quote"),
        (b"2,slow, then down", "3 cells"),
        (b"2", "no `text`"),
        ("2,支付".encode("gbk"), "not UTF-8"),
    ],
)
def test_a_bad_csv_row_is_named_and_swallows_no_other(read, line, problem):
    first, bad, *rest = read(b"id,text\n1,a\n" + line + b'\n3,c\n4,"d"\n')
    assert (first.text, bad.number, [row.text for row in rest]) == ("a", 3, ["c", "d"])
    assert problem in bad.problem


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"id,words\n1,a\n", "`text` column"),
        (b"PK\x03\x04....", "workbook"),
        (b'[{"text": "a"},', "not valid JSON"),
    ],
)
def test_a_file_of_another_kind_is_refused_with_the_cause(read, content, problem):
    with pytest.raises(FileError, match=problem):
        read(content)


def test_a_line_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(reader, "LONGEST_ROW", 1000)
    with pytest.raises(FileError, match="over 1,000 characters"):
        read("x" * 2000)


@given(
    st.binary(max_size=60) | st.text('a,;"\n\r{}[\0', max_size=60).map(str.encode),
    st.sampled_from([b"", b"id,text\n"]),
)
def test_any_bytes_give_rows_or_a_message(tmp_path_factory, content, header):
    (path := tmp_path_factory.getbasetemp() / "fuzz").write_bytes(header + content)
    try:
        assert all(isinstance(row, Row | BadRow) for row in read_rows(path))
    except FileError as error:
        assert str(path) in str(error)


@given(st.text("=+-@' \t\ra1", max_size=6))
def test_a_cell_is_never_a_formula_and_reads_back_as_it_was(text):
    assert not to_cell(text).lstrip().startswith(("=", "+", "-", "@"))
    assert from_cell(to_cell(text)) == text
