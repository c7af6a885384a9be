"""report.html: one file that explains a result, and needs nothing but a browser."""

import base64
import hashlib
import io
import warnings
from itertools import groupby
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import rc_context

from genesieve import __version__
from genesieve.errors import listing
from genesieve.plots import entries
from genesieve.plots.catalogue import Entry
from genesieve.report.command import repeat_command
from genesieve.report.methods import describe
from genesieve.report.page_rows import searchable
from genesieve.report.page_tables import leading_tables
from genesieve.results import Result

_MOST_BYTES = 4_700_000  # for figures and rows; the text has the rest of 5 MB
_RASTER_DPI = 150
_PIXELS_AN_INCH = 101
_TITLES = {
    "screen": "Genes related to the responses",
    "pva": "Principal variable analysis",
    "validate-screen": "Which score suits these data",
    "asca": "Genes that respond to the design",
    "study": "Simulation study",
    "simulate": "Simulated data",
}
# Text stays text, in the browser's fonts, and the same result gives the same bytes.
_SVG: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "genesieve",
    "svg.image_inline": True,
    "savefig.bbox": None,
    "savefig.facecolor": "white",
}


def render(result: Result) -> str:
    templates = Environment(
        loader=PackageLoader("genesieve.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    assert templates.loader is not None
    style, script = (templates.loader.get_source(templates, name)[0] for name in ("page.css", "table.js"))
    figures = [
        {"title": title, "caption": caption, "images": [_image(entry, result) for entry in group]}
        for (title, caption), group in groupby(entries(result, brief=True), lambda entry: (entry.title, entry.caption))
    ]
    room = _MOST_BYTES - sum(len(image["data"]) for figure in figures for image in figure["images"])
    samples = _verdict_on_samples(result)
    paragraph, sources = describe(result)
    return templates.get_template("page.html").render(
        title=_TITLES[result.job],
        result=result,
        answer=result.summary().splitlines(),
        tables=leading_tables(result),
        samples=samples and {"verdict": samples, **figures[0]},
        figures=figures[1:] if samples else figures,
        rows=searchable(result, room),
        paragraph=paragraph,
        sources=sources,
        command=repeat_command(result),
        version=__version__,
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _image(entry: Entry, result: Result) -> dict[str, Any]:
    figure, svg = entry.figure(result), io.BytesIO()
    with rc_context(_SVG), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has its own fonts
        figure.savefig(
            svg, format="svg", dpi=_RASTER_DPI, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    width, height = (figure.get_size_inches() * _PIXELS_AN_INCH).round().astype(int)
    return {"name": entry.name, "data": base64.b64encode(svg.getvalue()).decode(), "width": width, "height": height}


def _verdict_on_samples(result: Result) -> str | None:
    quality = getattr(result, "quality", None)
    if quality is None:
        return None
    outliers = quality.index[quality["outlier"]]
    verdict = f"None of the {len(quality):,} samples lies far from the others."
    if len(outliers):
        verdict = (
            f"Far from the others: {listing(outliers, 12)} ({len(outliers):,} of {len(quality):,} samples). No sample "
            "was removed for this. Check whether the cause is technical, and if so run again without."
        )
    gappy = quality.index[quality["missing"] > 0.25]
    if len(gappy):
        verdict += f" Over a quarter of the most variable genes are missing in {listing(gappy)}."
    return verdict
