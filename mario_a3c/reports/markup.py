"""The pieces of an HTML page that has nothing to fetch. All text is escaped."""

import base64
import re
from html import escape

from matplotlib.figure import Figure

from mario_a3c.reports.charts import encoded
from mario_a3c.reports.scorecard import Table

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1200px; margin: 2em auto; padding: 0 1em;
       color: #1c1e26; background: white; overflow-wrap: anywhere }
h2 { margin-top: 1.8em }  img { width: 100% }  p, small { color: #555b6b }
.save { text-align: right; font-size: 13px; margin: 0 }
.table { overflow-x: auto }  table { border-collapse: collapse; width: 100% }
th, td { padding: .35em .7em; border-bottom: 1px solid #dde; text-align: right;
         overflow-wrap: normal }
tr > :first-child { text-align: left }  .long { overflow-wrap: anywhere; min-width: 13em }
.range { display: block; white-space: nowrap }
.stages td { text-align: left; width: 25% }
"""
_LONGEST_WHOLE_WORD = 24  # a longer one, such as a path, may be broken so that its table fits
_WITH_A_RANGE = re.compile(r"(\S+ )(\(\S+ to \S+\))")


def document(body: str) -> bytes:
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>mario-a3c report</title><style>{_STYLE}</style>
<h1>mario-a3c report</h1>
{body}
</html>
""".encode(errors="backslashreplace")


def section(title: str, text: str = "") -> str:
    return f"<h2>{escape(title)}</h2>\n" + (paragraph(text) if text else "")


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>\n"


def table(rows: Table) -> str:
    titles, *body = rows
    html = _row("th", titles) + "".join(_row("td", row) for row in body)
    return f'<div class="table"><table>{html}</table></div>\n'


def _row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(_cell(tag, text) for text in cells)


def _cell(tag: str, text: str) -> str:
    if parts := _WITH_A_RANGE.fullmatch(text):
        return f'<{tag}>{escape(parts[1])}<small class="range">{escape(parts[2])}</small>'
    if any(len(word) > _LONGEST_WHOLE_WORD for word in text.split()):
        return f'<{tag} class="long">{escape(text)}'
    return f"<{tag}>{escape(text)}"


def _data_url(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def image(png: bytes, description: str) -> str:
    return f'<img alt="{escape(description)}" src="{_data_url("png", png)}">\n'


def chart(figure: Figure) -> str:
    """Return the figure as a picture, with a link that saves it as SVG."""
    description = "; ".join(axes.get_title("left") for axes in figure.axes)
    svg = _data_url("svg+xml", encoded(figure, "svg"))
    link = f'<p class="save"><a download="chart.svg" href="{svg}">Save as SVG</a></p>\n'
    return image(encoded(figure), description) + link
