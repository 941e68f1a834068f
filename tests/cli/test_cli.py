import json
import os
import subprocess
import sys

import pytest

import mario_a3c
from mario_a3c import wrappers
from mario_a3c.cli import _VERBS
from mario_a3c.runtime import tf
from mario_a3c.settings.config import SETTINGS
from mario_a3c.terminal import flag
from mario_a3c.training.supervisor import Supervisor
from tests.conftest import COMMAND, ROOT, files_in
from tests.toys import Cue, register


def test_help_imports_nothing_heavy():
    program = f"""
import contextlib, sys
from mario_a3c.cli import main
for verb in {[[], *([verb] for verb in _VERBS)]}:
    with contextlib.suppress(SystemExit):
        main([*verb, "--help"])
assert not sys.modules.keys() & {{"tensorflow", "numba", "cv2", "rich"}}
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.count("usage:") == 1 + len(_VERBS)


def test_help_fits_one_screen_and_help_all_has_every_setting(cli, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    with pytest.raises(SystemExit):
        cli("train", "--help")
    assert len(capsys.readouterr().out.splitlines()) <= 24
    with pytest.raises(SystemExit):
        cli("train", "--help-all")
    output = capsys.readouterr().out
    assert output.index("The network:") < output.rindex("--hidden-size") < output.index("Learning:")
    assert [name for name in SETTINGS if flag(name) not in output] == []


def test_the_public_names():
    usage = (ROOT / "docs/usage.md").read_text()
    assert all(callable(getattr(mario_a3c, n)) and f"`{n}`" in usage for n in mario_a3c.__all__)
    assert all(hasattr(wrappers, name) for name in wrappers.__all__)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "VERB"),
        ("train --env 9-9", "no stage 9-9"),
        ("train --env Nothing-v0", "unknown env"),
        ("train --env os:system", "unknown env"),
        ("train --env nowhere:Game-v0", "cannot import 'nowhere'"),
        ("train --env BipedalWalker-v2", "use BipedalWalker-v3"),
        ("train --env BreakoutDeterministic-v4", "use ALE/Breakout-v5"),
        ("train --env CartPole-v1 --noise 0.4", "needs images"),
        ("train --env CartPole-v1 --reward flag", "needs a Super Mario Bros. stage"),
        ("train --conv-layers 32,32", "FILTERSxKERNELxSTRIDE"),
        ("train --conv-layers 256x3x1 --frame-size 128", "weights"),
        ("train --frame-size 256 --conv-layers 256x1x1,1x1x8 --threads 64", "for activations"),
        ("train --preset tiles --reward none --curiosity icm", "Mario's memory"),
        ("train --env CartPole-v1 --observation tiles", "is for Super Mario Bros."),
        ("eval random --env CartPole-v1 --sticky-frames 0.25", "is for NES games"),
        ("eval random --env generated-x", "a seed is a whole number"),
        ("eval random --env SuperMarioBrosRandomStages-v0", "--env all"),
        ("play --human", "a person needs one"),
        ("play copy --race", "a person needs one"),
        ("play --human --env CartPole-v1", "NES games"),
        ("play --race --env SuperMarioBros-v0", "one of Mario's stages"),
        ("record copy -o a.mp4 --best-of 0", "best_of"),
        ("record copy -o a.mp4 --speed 0", "speed"),
        ("record copy -o a.mp4 --tour", "several stages"),
        ("record random -o a.mp4 --saliency", "needs a network"),
        ("record 1-1 -o a.mp4 --learning", "needs a run directory"),
        ("export random -o a.safetensors", "no weights"),
        ("export copy -o a.zip", ".safetensors"),
        ("export copy -o copy/checkpoints/best.safetensors", "is also an input"),
        ("export copy -o notes.safetensors", "notes.md is not ours"),
        ("play 8-4", "use --env 8-4"),
        ("train --dense-layers 64,0", "dense_layers"),
        ("train --critic-learning-rate 0.1", "separate_critic"),
        ("train --run-dir copy --optimizer rmsprop", "optimizer = muon"),
        ("eval copy --env CartPole-v1", "this has 4 numbers and 2 actions"),
        ("train --steps lots", "steps must be a whole number"),
        ("train --threads 1M", "from 1 to 256"),
        ("train --frame-size 100k", "from 14 to 256"),
        ("train --threads 256 --envs-per-thread 32", "at most 4096"),
        ("train --frame-size 256 --rollout 512", "256 MB"),
        ("train --ray-address nowhere", "HOST:PORT"),
        ("train --ray-address 127.0.0.1:1 --backend threads", "needs --backend ray"),
        ("train --config /dev/zero", "too long"),
        ("train --gamma nan", "gamma"),
        ("train --reward candy", "game, flag, none"),
        ("train --reward none --curiosity none", "nothing to learn"),
        ("train --minibatches 0", "minibatches"),
        ("train --preset best", "unknown preset"),
        ("train --thread 2", "did you mean '--threads'"),
        ("train --config typo.toml", "did you mean 'learning_rate'"),
        ("train --config missing.toml", "cannot read"),
        ("train --run-dir typo.toml/run", "cannot write"),
        ("train --run-dir copy --no-lstm", "lstm = True"),
        ("train --run-dir copy --env 1-2", "--load"),
        ("train --run-dir copy --reward none", "reward = game"),
        ("train --video --validate-every 0", "validate_every"),
        ("train --run-dir copy --load copy", "already holds a run"),
        ("train --run-dir mine", "other files"),
        ("train --load copy --actions paper", "actions = few"),
        ("train --load nowhere", "no agent file"),
        ("eval cut.safetensors", "damaged"),
        ("eval typo.toml", "is a config file, not an agent"),
        ("eval mine", "holds no checkpoint"),
        ("eval copy --env toys/Cue-v0", "does not fit"),
        ("eval copy --episodes 0", "episodes"),
        ("eval copy --sticky 2", "sticky"),
        ("eval --env CartPole-v1", "no agent ships for CartPole-v1"),
        ("explore --env SuperMarioBros-v0", "needs stages"),
        ("explore --env 1-1,CartPole-v1", "a list must be of Mario's stages"),
        ("explore -o typo.toml/routes", "cannot write"),
        ("play typo.route", "cannot read"),
        ("train --reward none --curiosity-weight 0", "nothing to learn"),
        ("info random", "no agent file"),
        ("eval copy --encoder os:getcwd", "only for an agent that was trained with"),
        ("eval 2-4", "was removed; CHANGELOG.md"),
        ("compare --vary epochs=1,2 --algo a3c -o out", "epochs has no effect"),
        ("train --goal-episodes 5", "is for FourRooms-v0"),
        ("train --algo eigenoption --env Pendulum-v1", "discrete"),
        ("train --algo option-critic --final-gamma 0.9", "does not work with final_gamma"),
        ("train --deep-starts 0.5", "the setting deep_starts was removed"),
        ("train --teacher copy --observation pixels", "the teacher has observation = closeup"),
        ("train --run-dir copy --algo option-critic", "algo = a3c"),
        ("record copy -o mario.avi", ".mp4, .gif or .png"),
        ("record copy -o typo.toml/mario.mp4", "cannot write"),
        ("report mine -o page.html", "not a run directory"),
        ("report copy -o copy/config.toml", ".html"),
        ("play copy", "no display"),
        ("eval random --lives 3", "--env SuperMarioBros-v0"),
        ("eval random --env SuperMarioBros-v0 --lives 0", "lives must be"),
        ("train --preset curious --varied-starts", "read Mario's memory"),
        ("train --env CartPole-v1 --varied-starts", "is for Mario's stages"),
        ("train --preset curious --teacher copy", "needs a reward"),
        ("train --teacher mine.route", "mine.route is a route"),
        ("train --wrapper a:A --wrapper b:B", "--wrapper is given twice"),
        ("train --config a.toml --config=b.toml", "--config is given twice"),
        ("train --teacher 1-1 --teacher player", "--teacher is given twice"),
        ("train --teacher=", "the path of the teacher is empty"),
        ("train --teacher nowhere", "no agent file"),
        ("train --teacher copy --actions complex", "the teacher has actions = few"),
        ("train --teacher copy --frame-size 50", "what its student sees"),
        ("train --endless-curiosity", "was removed; CHANGELOG.md"),
        ("compare --vary curiosity -o out", "KEY=A,B"),
        ("compare --vary gama=0,1 -o out", "did you mean 'gamma'"),
        ("compare --vary steps=1,000,2,000 -o out", "write 2M"),
        ("compare --vary gamma=.5,0.5 -o out", "differ from each other"),
        ("compare --vary seed=0,1 -o out", "use --seeds"),
        ("compare --vary gamma=0,1 --gamma 1 -o out", "leave out --gamma"),
        ("compare --vary env=1-1,Nothing-v0 -o out", "env=Nothing-v0,seed=0: unknown env"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(
    command, cause, cli, run_copy, tmp_path, monkeypatch
):
    monkeypatch.setattr(Supervisor, "run", lambda *_: pytest.fail("it began to train"))
    register("Cue", Cue)
    (tmp_path / "typo.toml").write_text("lerning_rate = 1")
    (tmp_path / "mine.route").write_text("{}")
    (tmp_path / "notes.md").write_text("mine")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/config.toml").write_text("steps = 5")
    agent = (run_copy / "checkpoints/best.safetensors").read_bytes()
    (tmp_path / "cut.safetensors").write_bytes(agent[:-100])
    before = files_in(tmp_path)
    status, _, errors = cli(*command.split())
    assert status == 2 and errors.count("\n") == 1 and cause in errors
    assert files_in(tmp_path) == before and not (tmp_path / "runs").exists()


@pytest.mark.skipif(bool(tf.config.list_logical_devices("GPU")), reason="this machine has a GPU")
def test_asking_for_a_missing_gpu_says_so(cli, tmp_path):
    status, _, errors = cli("train", "--device", "gpu")
    assert status == 2 and "no GPU" in errors and not (tmp_path / "runs").exists()


def test_eval_prints_one_seeded_json_object(cli):
    command = ("eval", "random", "--env", "1-3", "--episodes", 12, "--json")
    status, output, _ = cli(*command)
    summary = json.loads(output)
    assert status == 0 and summary["env"] == "SuperMarioBros-1-3-v0" and summary["episodes"] == 12
    for name in ("mean_return", "mean_distance", "flag_rate"):
        low, high = summary[f"{name}_ci95"]
        assert low <= summary[name] <= high and low < high
    assert summary == mario_a3c.evaluate("random", env="1-3", episodes=12)
    plain = json.loads(cli(*command, "--sticky-frames", 0)[1])
    assert (summary["sticky_frames"], plain["sticky_frames"]) == (0.25, 0)
    assert plain["mean_return"] != summary["mean_return"]
    assert output != cli(*command, "--seed", 1)[1] != cli(*command, "--seed", 1, "--sticky", 0.5)[1]


def test_replay_only_reads(cli, run_copy):
    before = files_in(run_copy)
    status, output, _ = cli("eval", run_copy, "--env", "1-3", "--episodes", 2)
    assert status == 0 and "sticky frames 0.25" in output and files_in(run_copy) == before


def test_list(cli):
    status, output, _ = cli("list")
    assert status == 0 and all(word in output for word in ("1-1-curious", "paper", "8-4"))


def test_train_py_draws_a_live_display_on_a_terminal():
    ours, theirs = pytest.importorskip("pty").openpty()
    command = [COMMAND[0], ROOT / "train.py", "--preset", "debug"]
    process = subprocess.Popen(
        command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    )
    os.close(theirs)
    output = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):
        while True:  # reading fails once the program has closed its end
            output += terminal.read(4096) or os.read(-1, 0)
    text = output.decode()
    assert process.wait() == 0 and text.startswith("Starting") and "\x1b[?25l" in text
    assert all(
        word in text for word in ("100%", "steps/s", "left", "distance", "flag", "curiosity")
    )
    assert "tensorflow" not in text.lower()


def test_the_last_of_a_repeated_flag_counts(cli):
    flags = ["--env", "1-1", "--episodes", "1", "--json", "--env", "1-3", "--episodes", "2"]
    score = json.loads(cli("eval", "random", *flags)[1])
    assert (score["env"], score["episodes"]) == ("SuperMarioBros-1-3-v0", 2)
