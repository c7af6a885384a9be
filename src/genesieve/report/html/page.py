"""The page, put together from a job's presenter."""

import base64
import hashlib
import io
import warnings
from collections.abc import Iterable
from itertools import groupby
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import rc_context

from genesieve import __version__
from genesieve.report.command import repeat_command
from genesieve.report.explorer import Explorer
from genesieve.report.html.packing import pack
from genesieve.report.html.small_tables import small_table
from genesieve.report.jobs import Picture, presenter_for
from genesieve.results import Result

_MOST_BYTES = 4_750_000  # for figures and rows; the text and the scripts have the rest of 5 MB
_RASTER_DPI = 150
_PIXELS_AN_INCH = 101
_ROWS_WITHOUT_SCRIPT = 20
_SCRIPTS = ("data", "elements", "saving", "table", "charts", "state", "matching", "card", "explorer", "start")
# Text stays text, in the browser's fonts, and the same result gives the same bytes.
_SVG: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "genesieve",
    "svg.image_inline": True,
    "savefig.bbox": None,
    "savefig.facecolor": "white",
}


def render(result: Result) -> str:
    loader = PackageLoader("genesieve.report.html")
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    script = "\n".join(['"use strict";', *(loader.get_source(templates, f"{name}.js")[0] for name in _SCRIPTS)])
    presenter = presenter_for(result)
    figures = _figures(picture for picture in presenter.pictures() if picture.section)
    room = _MOST_BYTES - sum(len(image["data"]) for figure in figures for image in figure["images"])
    explorer = presenter.explorer()
    return templates.get_template("page.html").render(
        title=presenter.title(),
        result=result,
        files=[source["name"] for source in result.inputs.values() if "sha256" in source],
        answer=result.summary().splitlines(),
        cautions=presenter.cautions(),
        tables=[small_table(title, table) for title, table in presenter.headline_tables().items() if len(table)],
        explorer=explorer,
        first_rows=_first_rows(explorer),
        packed=pack(explorer, room),
        figures=figures,
        paragraph=presenter.paragraph(),
        command=repeat_command(result),
        version=__version__,
        style=loader.get_source(templates, "page.css")[0],
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _figures(pictures: Iterable[Picture]) -> list[dict[str, Any]]:
    together = groupby(pictures, lambda picture: (picture.section, picture.title, picture.caption))
    return [
        {"section": section, "title": title, "caption": caption, "images": [_image(picture) for picture in group]}
        for (section, title, caption), group in together
    ]


def _image(picture: Picture) -> dict[str, Any]:
    figure = picture.figure()
    svg = io.BytesIO()
    with rc_context(_SVG), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has its own fonts
        no_metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        figure.savefig(svg, format="svg", dpi=_RASTER_DPI, metadata=no_metadata)
    width, height = (figure.get_size_inches() * _PIXELS_AN_INCH).round().astype(int)
    return {"name": picture.name, "data": base64.b64encode(svg.getvalue()).decode(), "width": width, "height": height}


def _first_rows(explorer: Explorer) -> dict[str, Any]:
    """For the previews of mail programs, which run no script."""
    rows = explorer.order[:_ROWS_WITHOUT_SCRIPT]
    columns = [column.values.iloc[rows].reset_index(drop=True).rename(column.heading) for column in explorer.columns]
    table = pd.concat(columns[1:], axis=1).set_axis(pd.Index(columns[0]))
    return small_table("The first rows. Open this file in a web browser to see them all.", table)
