import subprocess
import sys

import nbclient
import nbformat

from tests.conftest import ROOT

TINY = "steps=256, threads=1, envs_per_thread=8, validate_every=0"
SHORTER = {
    "SPEED = 1": "SPEED = 16",
    "minutes=MINUTES)": f"{TINY})",
    "minutes=MINUTES / 3, validate_every=0": TINY,
    "EPISODES = 50": "EPISODES = 1",
}


def read_tour():
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)
    return notebook, [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_the_tour_is_stored_clean_and_runs_in_a_real_kernel():
    notebook, code = read_tour()
    assert not any(cell.outputs or cell.execution_count for cell in code)
    for long, short in SHORTER.items():
        (cell,) = (cell for cell in code if long in cell.source)
        cell.source = cell.source.replace(long, short)
    charted = "assert rows[-1].keys() >= CURVES.keys() - {'mean_distance'}\n"
    charted += "assert np.isclose(advantages @ discounts, returns[0] - values[0])\n"
    charted += "assert all(step[name] is not None for step in steps[1:] for name in TRACES)"
    notebook.cells.append(nbformat.v4.new_code_cell(charted))
    nbclient.NotebookClient(notebook, timeout=300).execute()
    _, watch, actor, critic, train, score, models, bonus = (str(cell.outputs) for cell in code)
    assert "cleared" in watch and "data:video/mp4" in watch
    assert "image/png" in actor and "image/png" in critic
    assert "workers: 1" in train and "<progress" in train and "image/png" in train
    assert "random: 0%" in score and "image/png" in score
    assert "image/png" in models and "distance with no reward" in bonus


def test_the_tour_installs_beside_a_clone_but_not_over_an_install(tmp_path):
    def installs():
        cell = read_tour()[1][0].source.replace("%pip install", "print('pip')  #")
        return subprocess.check_output([sys.executable, "-S", "-c", cell], text=True) == "pip\n"

    for folder, file in {"mario_a3c": "__init__.py", "mario_a3c.egg-info": "PKG-INFO"}.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / file).touch()
    assert installs()
    (tmp_path / "mario_a3c-1.0.dist-info").mkdir()
    (tmp_path / "mario_a3c-1.0.dist-info/INSTALLER").write_text("pip\n")
    assert not installs()
