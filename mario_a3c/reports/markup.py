"""The pieces of an HTML page that has nothing to fetch. Text that goes in stays text."""

import base64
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
th, td { padding: .35em .7em; border-bottom: 1px solid #dde; text-align: right }
tr > * { white-space: nowrap }
tr > :first-child { text-align: left; white-space: normal; min-width: 9em }
.stages td { text-align: left; width: 25% }
"""


def document(body: str) -> bytes:
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>mario-a3c report</title><style>{_STYLE}</style>
<h1>mario-a3c report</h1>
{body}
</html>
""".encode(errors="replace")


def section(title: str, text: str = "") -> str:
    return f"<h2>{escape(title)}</h2>\n" + (paragraph(text) if text else "")


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>\n"


def table(rows: Table) -> str:
    lines = (
        "<tr>" + "".join(f"<{'td' if number else 'th'}>{escape(cell)}" for cell in row)
        for number, row in enumerate(rows)
    )
    return f'<div class="table"><table>{"".join(lines)}</table></div>\n'


def _address(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def image(png: bytes, description: str) -> str:
    return f'<img alt="{escape(description)}" src="{_address("png", png)}">\n'


def chart(figure: Figure) -> str:
    description = "; ".join(axes.get_title("left") for axes in figure.axes)
    svg = _address("svg+xml", encoded(figure, "svg"))
    link = f'<p class="save"><a download="chart.svg" href="{svg}">Save as SVG</a></p>\n'
    return image(encoded(figure), description) + link
