import base64
import io
import shutil
from html.parser import HTMLParser

import numpy as np
from PIL import Image

from mario_a3c.playing.match import prepare
from mario_a3c.reports.panorama import survey


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.sources = set(), "", []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_seeds_share_one_offline_page_and_names_stay_text(debug_run, cli, tmp_path):
    name = "<script>alert(1)<&> é"
    other = shutil.copytree(debug_run, tmp_path / name)
    config = other / "config.toml"
    config.write_text(config.read_text().replace("seed = 0", "seed = 1"))
    assert cli("report", debug_run, name, "-o", "page.html")[0] == 0
    page = Page((tmp_path / "page.html").read_text())
    assert name in page.text and "script" not in page.tags
    assert "seed 1" in page.text and len(page.sources) == 2  # the curves, and one map for both
    for source in page.sources:
        data = base64.b64decode(source.removeprefix("data:image/png;base64,"))
        assert np.array(Image.open(io.BytesIO(data))).std() > 10


def test_the_panorama_is_the_stage_without_the_things_that_move():
    picture, trails = survey(prepare("1-1"), 3)
    assert any(trail.cleared for trail in trails) and 3170 < picture.shape[1] < 3400
    sky, ground = picture[0, 0], picture[-4]
    pits = np.flatnonzero((ground == sky).all(1))
    assert abs(pits[0] - 69 * 16) <= 2  # the first pit is 69 blocks in
    where_the_first_enemy_walks = picture[162:175, 330:368]
    assert (where_the_first_enemy_walks == (228, 92, 16)).all(-1).mean() < 0.02
