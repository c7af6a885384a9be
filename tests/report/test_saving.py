import hashlib
import json
import zipfile
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

import genesieve as gs
from genesieve.report.file_names import file_names
from genesieve.report.jobs import linked
from genesieve.report.rounding import in_few_digits, significant
from genesieve.report.text_files import write_table
from genesieve.report.workbook import write_workbook

# pandas 2 needs the option to read every digit, and pandas 3 warns of it.
pytestmark = pytest.mark.filterwarnings("ignore:The 'float_precision' argument", "ignore:The default load_merged_cells")


def read(path, **options):
    return pd.read_csv(path, sep="\t", float_precision="round_trip", **options)


def test_the_summary_records_the_run(mice, screened, tmp_path, snapshot):
    folder = screened.save(tmp_path / "out")
    summary = json.loads((folder / "summary.json").read_text())
    assert (summary["format_version"], summary["package_version"], summary["seed"]) == (2, gs.__version__, 0)
    assert (summary["options"], summary["notes"]) == (screened.options, screened.notes)
    digest = hashlib.sha256(mice.paths["expression"].read_bytes()).hexdigest()
    assert summary["inputs"]["expression"] == {"name": "expression.csv", "sha256": digest}
    files = {name: content for name, content in snapshot(folder).items() if content is not False}
    assert {"genes.tsv", "selected.txt", "report.html"} < set(files) == {"summary.json", *summary["files"]}
    for place in (tmp_path, mice.paths["expression"].parent):
        assert not any(str(place).encode() in content for content in files.values())


def test_genes_hold_the_table_to_the_last_digit(screened, tmp_path):
    genes = read(screened.save(tmp_path / "out", report=False) / "genes.tsv", index_col=0)
    assert genes.index.name == "gene"
    numbers = screened.table.select_dtypes(["number", bool])
    pd.testing.assert_frame_equal(genes[numbers.columns], numbers, check_exact=True)


def test_formulas_get_an_apostrophe_in_tables_only(awkward, awkward_ids, tmp_path):
    folder = awkward.save(tmp_path / "out", report=False)
    assert (folder / "selected.txt").read_text("utf-8").splitlines()[: len(awkward_ids)] == awkward_ids
    ranked = [line.split("\t") for line in (folder / "ranked/pii.rnk").read_text("utf-8").splitlines()]
    scores = awkward.rankings()["pii"].rename({'say "hi"': "say__hi_"})
    assert [gene for gene, _ in ranked] == list(scores.index)
    np.testing.assert_allclose([float(score) for _, score in ranked], scores, rtol=5e-6)
    slopes = read(folder / "slopes.tsv", dtype=str, keep_default_na=False)
    expected = ["'" + name if name in ("=1+1", "@home", "-ve") else name for name in awkward_ids]
    assert slopes["gene"].tolist()[: len(expected)] == expected
    assert slopes.columns[1] == "'=A1"


def test_the_workbook_keeps_text_as_text(awkward, tmp_path):
    path = awkward.save(tmp_path / "out", report=False, xlsx=True) / "results.xlsx"
    header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_name("genes").to_python()
    genes = pd.DataFrame(rows, columns=header)
    assert genes["gene"].tolist() == awkward.table.index.tolist()
    assert genes["selected"].tolist() == awkward.table["selected"].tolist()
    np.testing.assert_allclose(genes["pii"], awkward.table["pii"], rtol=1e-15)
    with zipfile.ZipFile(path) as book:
        assert not any(b"<f>" in book.read(name) for name in book.namelist())


def test_asca_writes_means_and_each_contrast(mice, tmp_path):
    result = gs.asca(mice.expression, mice.design, "genotype * diet", contrasts=["diet"])
    folder = result.save(tmp_path / "out", report=False, xlsx=True)
    np.testing.assert_array_equal(read(folder / "means.tsv", index_col=0), result.means)
    assert read(folder / "terms.tsv")["term"].tolist() == ["genotype", "diet", "genotype:diet"]
    assert len(result.contrasts) == 4
    for name, file in file_names(result.contrasts).items():
        written = read(folder / f"contrasts/{file}.tsv", index_col=0)
        np.testing.assert_array_equal(written["q"], result.contrasts[name]["q"][written.index])
        assert (folder / f"ranked/{file}.rnk").is_file()


def test_figures_come_in_each_format(mice, tmp_path):
    result = gs.validate_screen(mice.expression, mice.responses, active=2, resamples=5)
    folder = result.save(tmp_path / "out", report=False, figures=["png", "svg", "pdf"])
    starts = {(path.suffix, path.read_bytes()[:4]) for path in (folder / "figures").iterdir()}
    assert starts == {(".png", b"\x89PNG"), (".svg", b"<?xm"), (".pdf", b"%PDF")}
    with pytest.raises(gs.InputError, match="figure format 'jpg'"):
        result.save(tmp_path / "other", figures="jpg")


@given(st.lists(st.text(), unique=True))
def test_file_names_are_harmless_and_distinct(names):
    files = file_names([*names, "../up", "A", "a", "NUL", "字" * 200]).values()
    assert len({file.casefold() for file in files}) == len(files)
    assert all(file[0] != "." and not set(file) & set('/\\:*?"<>|[]') and len(file.encode()) < 250 for file in files)


@given(st.lists(st.tuples(st.text('ab=+-@1. \t\r\n",é', min_size=1), st.floats(), st.booleans()), min_size=1))
def test_any_table_reads_back(tmp_path_factory, rows):
    path, table = tmp_path_factory.mktemp("table") / "t.tsv", pd.DataFrame(rows, columns=["text", "number", "flag"])
    write_table(table, path, exact=True)
    back = read(path, dtype={"text": str, "number": float})
    pd.testing.assert_frame_equal(back, table, check_exact=True)
    write_table(table, path)
    for text in read(path, dtype=str)["text"]:
        assert text.lstrip()[:1] not in ("=", "+", "-", "@") or np.isfinite(float(text))


def test_a_table_of_many_batches_keeps_its_order(tmp_path):
    table = pd.DataFrame(np.arange(3000 * 600).reshape(3000, 600), columns=map(str, range(600)))
    write_table(table, tmp_path / "wide.tsv", n_jobs=2)
    pd.testing.assert_frame_equal(read(tmp_path / "wide.tsv"), table)


@pytest.fixture(scope="module")
def with_symbols(mice):
    genes = mice.expression.columns
    annotation = pd.DataFrame({"t": "a note", "symbol": [f"S {at // 2}" for at in range(len(genes))]}, genes)
    return gs.asca(mice.expression, mice.design, "genotype * diet", contrasts="genotype", annotation=annotation)


def test_a_contrast_is_handed_over_sorted_and_annotated(with_symbols, mice, tmp_path):
    folder = with_symbols.save(tmp_path / "out", report=False, xlsx=True)
    table = read(folder / "contrasts/genotype_ppar_vs_wt.tsv")
    assert list(table.columns[:3]) == ["gene", "symbol", "difference"]
    assert list(table.columns[-2:]) == ["mean_level", "annotation.t"]
    assert table["q"].is_monotonic_increasing
    assert table["symbol"].tolist() == with_symbols.labels[table["gene"]].tolist()
    np.testing.assert_allclose(table["mean_level"], mice.expression.mean()[table["gene"]], atol=0.02)
    header, *rows = (
        CalamineWorkbook.from_path(folder / "results.xlsx").get_sheet_by_name("genotype_ppar_vs_wt").to_python()
    )
    pd.testing.assert_frame_equal(pd.DataFrame(rows, columns=header), table)


def test_lists_name_each_term_class_and_direction_once_by_symbol(with_symbols, tmp_path):
    folder = with_symbols.save(tmp_path / "out", report=False)
    table, contrast = with_symbols.table, with_symbols.contrasts["genotype=ppar vs wt"]
    expected = {
        "background": table["status"] == "analysed",
        "selected": table["selected"],
        "term-genotype_x_diet": table["selected.genotype:diet"],
        "term-genotype-up": table["selected.genotype"] & (contrast["difference"] > 0),
        "contrast-genotype_ppar_vs_wt-down": contrast["selected"] & (contrast["difference"] < 0),
        "class-2": table["class"].fillna(0) == 2,
    }
    for name, chosen in expected.items():
        assert sorted((folder / f"lists/{name}.txt").read_text().splitlines()) == sorted(set(table["symbol"][chosen]))
    assert (folder / "selected.txt").read_text().splitlines() == with_symbols.selected


def test_a_ranked_list_has_each_symbol_once_with_its_most_extreme_score(with_symbols, tmp_path):
    path = with_symbols.save(tmp_path / "out", report=False) / "ranked/genotype_ppar_vs_wt.rnk"
    ranked = pd.read_csv(path, sep=r"\s+", comment="#", header=None, index_col=0)[1]
    scores = with_symbols.rankings()["genotype=ppar vs wt"].groupby(with_symbols.table["symbol"].str.replace(" ", "_"))
    assert ranked.is_monotonic_decreasing
    assert ranked.to_dict() == pytest.approx(scores.agg(lambda some: max(some, key=abs)).to_dict(), rel=1e-5)


@given(st.lists(st.floats(allow_nan=False, min_value=-1e300, max_value=1e300)), st.integers(2, 5))
def test_rounding_keeps_the_leading_digits(values, digits):
    values = np.array([value for value in values if abs(value) > 1e-299])
    rounded = significant(values, digits)
    assert [float(f"{value:.{digits}g}") for value in rounded] == list(rounded)
    np.testing.assert_allclose(rounded, values, rtol=5.01 * 10.0**-digits)
    assert (significant(np.abs(values), digits, upward=True) >= np.abs(values) * (1 - 1e-9)).all()


@given(st.lists(st.tuples(st.text("a&<>_x01F \n\r\x01\uffffé'", min_size=1), st.floats(), st.booleans()), min_size=1))
@example([("_x0041_", np.inf, True), ("_x0041_x0042_", np.nan, False)])
def test_any_table_reads_back_from_the_workbook(screened, tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("book") / "t.xlsx"
    write_workbook(screened, {"t": pd.DataFrame(rows, columns=["text", "number", "flag"])}, path)
    with zipfile.ZipFile(path) as book:
        ElementTree.fromstring(book.read("xl/worksheets/sheet2.xml"))
    expected = [[text, "" if np.isnan(n) else str(n) if np.isinf(n) else n, flag] for text, n, flag in rows]
    back = CalamineWorkbook.from_path(path).get_sheet_by_name("t").to_python()[1:]
    assert [row[1:] for row in back] == [row[1:] for row in expected]
    assert [row[0] for row in back] == [row[0].replace("\uffff", "\ufffd") for row in expected]


def test_large_tables_of_responses_are_abridged_as_text_alone(screened, tmp_path, monkeypatch):
    whole = read(screened.save(tmp_path / "whole", report=False) / "pairs.tsv")
    assert len(whole) == len(screened.pairs)
    monkeypatch.setattr(linked, "_MOST_CELLS", 500)
    monkeypatch.setattr(linked, "_LEADING_CELLS", 2 * 21 * whole.shape[1])
    folder = screened.save(tmp_path / "out", report=False, xlsx=True)
    assert not {"pairs.tsv", "slopes.tsv"} & {path.name for path in folder.iterdir()}
    leading = whole[whole["selected"] | (whole["rank"] <= 2)].reset_index(drop=True)
    pd.testing.assert_frame_equal(read(folder / "pairs-leading.tsv"), leading, rtol=1e-3)
    assert read(folder / "slopes-leading.tsv")["gene"].tolist() == screened.selected[: 2 * whole.shape[1]]
    sheet = CalamineWorkbook.from_path(folder / "results.xlsx").get_sheet_by_name("pairs")
    assert sheet.height - 1 == len(gs.load(folder).pairs) == len(whole)


def test_rounding_leaves_other_columns_and_the_original_alone():
    table = pd.DataFrame([[1.23456, "a", 123456, np.nan], [-98765.4, "b", 7, 0.000123456]], columns=list("xyzx"))
    before = table.copy()
    expected = pd.DataFrame([[1.235, "a", 123456, np.nan], [-98770.0, "b", 7, 0.0001235]], columns=list("xyzx"))
    pd.testing.assert_frame_equal(in_few_digits(table), expected)
    pd.testing.assert_frame_equal(in_few_digits(table.iloc[:, :2]), expected.iloc[:, :2])
    pd.testing.assert_frame_equal(table, before)
