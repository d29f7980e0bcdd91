"""Cells that only a workbook has."""

import openpyxl
import pytest

from chemclass.errors import InputError
from chemclass.io.read import read_data


@pytest.fixture
def read(tmp_path):
    def read(cells, merged=(), **options):
        book = openpyxl.Workbook()
        book.active.append(["id", "wood", "tree", "u", "v"])
        for i in range(4):
            book.active.append([f"s{i}", ["oak", "elm"][i // 2], f"t{i}", i + 0.5, 1234.5 - i * i])
        for place, value in cells.items():
            book.active[place] = value
        for span in merged:
            book.active.merge_cells(span)
        book.save(tmp_path / "book.xlsx")
        return read_data(tmp_path / "book.xlsx", "wood", **options)

    return read


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ({"D3": "=1+1"}, {"allow_missing": True}, "row 3, column 'u'.*formula without a stored"),
        ({f"D{i}": "=E2/2" for i in range(2, 6)}, {}, "row 2, column 'u'.*formula"),
        ({"B4": '="elm"'}, {}, "row 4, column 'wood'.*formula"),
        ({"C3": "#N/A"}, {"groups": "tree"}, "row 3, column 'tree': the group is missing"),
        ({"E5": "#DIV/0!"}, {}, "row 5, column 'v': the value is missing"),
    ],
)
def test_a_cell_without_a_value_is_named(read, cells, options, message):
    with pytest.raises(InputError, match=message):
        read(cells, **options)


def test_errors_as_ids_make_no_replicates(read):
    data = read({"A2": "#N/A", "A3": "#N/A"}, id="id")
    assert (data.ids.tolist(), data.groups) == (["1", "2", "s2", "s3"], None)


def test_merged_classes_and_numbers_kept_as_text(read):
    data = read({"D2": "0,75"}, merged=["B2:B3", "B4:B5"])
    assert data.y.tolist() == ["oak", "oak", "elm", "elm"]
    assert data.X[:2].tolist() == [[0.75, 1234.5], [1.5, 1233.5]]


def test_errors_keep_their_meaning_in_a_sheet_saved_as_text(write):
    with pytest.raises(InputError, match=r"row 3.*class is missing"):
        read_data(write("book.csv", "wood,u\noak,1.5\n#N/A,2.5\nelm,3.5\n"), "wood")
