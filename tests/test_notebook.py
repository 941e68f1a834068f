import nbclient
import nbformat
from conftest import ROOT

SHORTER = {
    "SPEED = 1": "SPEED = 16",
    "minutes=MINUTES)": "steps=512, threads=1, envs_per_thread=8)",
    "minutes=MINUTES / 2": "steps=512, threads=1",
    "EPISODES = 50": "EPISODES = 1",
}


def test_the_tour_is_stored_clean_and_runs_in_a_real_kernel():
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code)
    for long, short in SHORTER.items():
        (cell,) = (cell for cell in code if long in cell.source)
        cell.source = cell.source.replace(long, short)
    nbclient.NotebookClient(notebook, timeout=300).execute()
    _, watch, train, score, curiosity, bonus = (str(cell.outputs) for cell in code)
    assert "cleared" in watch and "data:video/mp4" in watch
    assert "<progress" in train and "image/png" in train and "random: 0%" in score
    assert "image/png" in curiosity and "distance with no reward" in bonus
