import bz2

import numpy as np
import openpyxl
import pytest

from wellposed import files

CLEAN = "time,signal\n0.5,1200.25\n1.5,-3.5\n2.5,0.004\n"
BODY = CLEAN.partition("\n")[2]
VALUES = [[0.5, 1200.25], [1.5, -3.5], [2.5, 0.004]]


def saved(tmp_path, text):
    path = tmp_path / "a.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@pytest.mark.parametrize(
    "text",
    [
        *(CLEAN.replace(",", mark) for mark in [",", ";", "\t", "   ", ", ", ",\t", " | "]),
        *(CLEAN.replace(",", mark).replace(".", ",") for mark in ";\t "),
        *(CLEAN.replace("\n", end) for end in ["\r\n", "\r", ",\n", "\n\n", "\n,\n", "\n# a, 1\n"]),
        *(top + CLEAN for top in ["\ufeff", "# ", "Run 7\n\n", "sep=,\n", "Gain,5\nBy,me\n"]),
        CLEAN.replace("signal\n", "signal\ns,mV\n"),
        CLEAN.replace("signal\n", "signal\n-,-\n"),
        CLEAN.replace("signal\n", "signal\n-----\n"),
        CLEAN.replace("time", "Time (µs)").encode("latin-1"),
        CLEAN.replace("-", "\u2212"),
        "# time (s) signal (V)\n" + BODY.replace(",", " "),
        "Gain 2 0.5\n\nData: time signal\n" + BODY.replace(",", " "),
        'time,signal\n"0,5","1200,25"\n"1,5","-3,5"\n"2,5","0,004"',
        ",time,signal\n0,0.5,1200.25\n1,1.5,-3.5\n2,2.5,0.004",
        "name,time,signal\na,0.5,1200.25\nb,1.5,-3.5\nc,2.5,0.004",
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_result(tmp_path, text):
    path = saved(tmp_path, text)
    np.testing.assert_array_equal(files.read(path), VALUES)
    np.testing.assert_array_equal(files.read(f"{path}:signal,time"), np.fliplr(VALUES))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("title\n2\nx\ny\n" + BODY, VALUES),
        ("0,5\n0,025\n3\n", [0.5, 0.025, 3]),
        ("0,50\n1,25\n2,12\n", [[0, 50], [1, 25], [2, 12]]),
        ("1 2 3", [1, 2, 3]),
        ("volts\n7\n", [7]),
    ],
)
def test_tables_without_names(tmp_path, text, expected):
    np.testing.assert_array_equal(files.read(saved(tmp_path, text)), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0.1,n/a\n" + BODY, "line 1 has 'n/a'"),
        ("#N/A,3\n" + BODY, "line 1 has '#N/A'"),
        ("0.1\n" + BODY, "line 1 .* has 1 cells"),
        ("0.1 s,2 V\n" + BODY, "line 1 has '0.1 s'"),
        (CLEAN + "3.5,\n", "line 5 has an empty cell"),
        (CLEAN + "Total,9\n", "line 5 has 'Total'"),
        (CLEAN + CLEAN, "line 5 has 'time'"),
        ("1\n-\n2\n", "line 2 has '-'"),
        ('x\n1\n""\n2\n', "line 3 has an empty cell"),
        ("1\t1,234\n2\t987\n", "line 1 has '1,234'.*thousands"),
        ("1\t1.234\n2\t987\n", "line 1 has '1.234'.*thousands"),
        ("1\t1 234\n2\t2 987\n", "line 1 has '1 234'"),
        ("1,5;2.5\n", "one decimal mark"),
        ("12,5\n13,25\n11,75\n", "line 1 has '12,5'.*one number or two"),
        (CLEAN.encode("utf-16"), "save it as text in UTF-8"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        files.read(saved(tmp_path, text))


def test_an_index_is_recognised_but_stays_in_an_unnamed_matrix(tmp_path):
    path = tmp_path / "a.txt.bz2"
    path.write_bytes(bz2.compress(b"0 0.2 9\n1 0.4 7\n2 0.6 5\n"))
    table = files.read_table(path)
    assert (table.index, table.data_columns, table.select("2-3")) == (0, [1, 2], [1, 2])
    assert files.read(path).shape == (3, 3)


def test_an_unknown_column_lists_the_known(tmp_path):
    with pytest.raises(ValueError, match=r"column 1 \(time\), column 2 \(signal\)"):
        files.read_table(saved(tmp_path, CLEAN)).find("3")


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".txt", ".xlsx", ".npz", ".mat", ".h5"])
def test_named_columns_come_back_whole(tmp_path, suffix):
    columns = dict(zip("tb", np.random.default_rng(0).normal(size=(2, 9)), strict=True))
    files.write_columns(tmp_path / f"a{suffix}", columns)
    table = files.read_table(tmp_path / f"a{suffix}")
    for name, column in columns.items():
        np.testing.assert_array_equal(table.column(table.find(name)), column)


def test_names_are_never_formulas(tmp_path):
    for name in ["a.csv", "a.xlsx"]:
        files.write_columns(tmp_path / name, {"=1+1": [1.5], "@x": [2.5]})
    assert (tmp_path / "a.csv").read_text().startswith("'=1+1,'@x\n")
    cell = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A1"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
