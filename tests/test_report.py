import base64
import contextlib
import io
import json
import shlex
import shutil
from html.parser import HTMLParser

import numpy as np
from conftest import ROOT
from PIL import Image

from mario_a3c import Config, evaluate, load_agent
from mario_a3c.cli import _parse
from mario_a3c.config import SETTINGS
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
    assert "seed 1" in page.text and len(page.sources) == 3  # the curves, their SVG, and one map
    for source in page.sources[::2]:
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


def test_an_agent_and_a_folder_of_runs_are_reported(cli, tmp_path):
    for name in ("runs/a", "runs/b"):
        shutil.copytree(ROOT / "tests/fixtures/release-0.1/continuous", tmp_path / name)
    shutil.copy(tmp_path / "runs/a/checkpoints/best.safetensors", "gift.safetensors")
    assert cli("report", "runs", "gift.safetensors", "-o", "page.html")[0] == 0
    text = Page((tmp_path / "page.html").read_text()).text
    assert all(words in text for words in ("runs/a", "runs/b", "this agent", "not recorded"))


def test_an_export_is_slim_plays_alike_and_its_card_tells_how_to_repeat_it(
    debug_run, cli, tmp_path
):
    flags = ("--env", "1-3", "--episodes", 2)
    for _ in range(2):  # it may replace its own files
        assert cli("export", debug_run, "-o", "out/my_<b>.safetensors", *flags)[0] == 0
    gift, card = tmp_path / "out/my_<b>.safetensors", (tmp_path / "out/my_<b>.md").read_text()
    assert gift.stat().st_size < (debug_run / "checkpoints/best.safetensors").stat().st_size / 2.5
    assert evaluate(gift, env="1-3", episodes=2) == evaluate(debug_run, env="1-3", episodes=2)
    assert "# my\\_\\<b\\>" in card and "400 steps on pixels" in card
    scoring, training = (shlex.split(line)[1:] for line in card.splitlines() if line[:1] == " ")
    with contextlib.chdir("out"):
        distance = json.loads(cli(*scoring, "--json")[1])["mean_distance"]
    assert f"| sticky | this agent | 0% (0% to 66%) | {distance:,.0f} (" in card
    assert "| sticky | random |" in card
    options = vars(_parse(training))
    given = {name: options[name] for name in SETTINGS if options[name] is not None}
    assert Config(**given) == load_agent(debug_run).config
