import io
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import rc_context, rcParams, style
from matplotlib.backends.backend_agg import FigureCanvasAgg

import genesieve as gs
from genesieve.plots import figures
from genesieve.report.html.packing import pack
from genesieve.report.html.small_tables import small_table
from genesieve.report.jobs import presenter_for

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def shown_text(figure):
    svg = io.StringIO()
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg, format="svg")
    return {node.text for node in ElementTree.fromstring(svg.getvalue()).iter("{http://www.w3.org/2000/svg}text")}


def test_every_figure_draws_with_nothing_cut_off(any_result):
    for name, figure in figures(any_result).items():
        assert re.fullmatch("[a-z0-9-]+", name)
        figure.set_dpi(100)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        pixels = np.asarray(canvas.buffer_rgba())
        assert pixels[1:-1, 1:-1].min() < 128, name
        assert min(edge.min() for edge in (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1])) == 255, name


def test_every_result_has_the_other_parts_of_a_page(any_result):
    presenter = presenter_for(any_result)
    assert presenter.paragraph().text.endswith("(random seed 0).")
    tables = [small_table(*titled) for titled in presenter.headline_tables().items()]
    assert all(len(row) == len(table["header"]) for table in tables for row in table["rows"])
    assert all(isinstance(name, str) for names in presenter.lists().values() for name in names)
    explorer = presenter.explorer()
    packed = pack(explorer, 10**6)
    assert packed.rows.count > 0
    assert packed.rows.is_whole and packed.profiles.is_whole and packed.findings.is_whole


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("empty screen", "samples scores overlap"),
        ("pva", "samples slopes steps stability prediction"),
        ("asca-1", "strategies levels minas methods"),
        ("asca-2", "methods no-effect curves"),
        ("one factor", "samples heatmap genes variance scores-1-group loadings leverage density classes"),
    ],
)
def test_a_result_has_the_figures_that_it_can_fill(case, name, expected):
    assert [picture.name for picture in presenter_for(case(name)).pictures() if picture.is_file] == expected.split()


def test_names_are_shown_as_typed(case, odd_names):
    drawn = figures(case("odd pva"))
    assert shown_text(drawn["steps"]) >= set(odd_names)
    assert shown_text(drawn["prediction"]) >= set(odd_names)
    assert "$sample$" in shown_text(drawn["samples"])


def test_levels_and_factors_are_shown_as_typed(case, odd_names):
    genes = case("odd asca").plot_genes("$x$")
    assert shown_text(genes.figure) >= {"_t $y$", "$g$", *odd_names[:4]}
    assert {text.get_text() for text in genes.get_legend().get_texts()} == {r"\$x\$", "_hidden"}


def test_a_loaded_result_gives_the_same_picture(case, tmp_path):
    result = case("ragged")
    loaded = gs.load(result.save(tmp_path / "saved", report=False))
    for method in ("plot_genes", "plot_scores", "plot_samples"):
        first, second = (np.ravel(getattr(one, method)())[0].figure for one in (result, loaded))
        for figure in (first, second):
            figure.canvas.draw()
        assert bytes(first.canvas.buffer_rgba()) == bytes(second.canvas.buffer_rgba())


def test_the_callers_settings_are_left_alone(case):
    before = dict(rcParams)
    figures(case("empty screen"))
    assert dict(rcParams) == before


def test_a_dark_style_does_not_hide_the_text(case):
    with style.context("dark_background"):
        ax = figures(case("empty screen"))["scores"].axes[0]
    assert ax.get_facecolor() == ax.figure.get_facecolor() == (1, 1, 1, 1)


def test_matplotlib_loads_only_for_figures_and_pyplot_not_even_then():
    code = (
        "import sys, genesieve as gs; mice = gs.datasets.nutrimouse();"
        "result = gs.screen(mice.expression, mice.responses, rule='elbow'); assert 'matplotlib' not in sys.modules;"
        "from genesieve.report.html.page import render; render(result); assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_package_offers_the_figures_without_an_import_of_their_own():
    subprocess.run([sys.executable, "-c", "import genesieve as gs; gs.plots.figures"], check=True)
