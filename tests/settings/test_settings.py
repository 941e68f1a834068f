import dataclasses
import pickle
import runpy

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c import Config, load_agent, make_env, train
from mario_a3c.cli import _parse
from mario_a3c.cli.train import preset_and_file, typed_settings
from mario_a3c.errors import InputError
from mario_a3c.settings.config import SETTINGS, flags_for, merged, parse_setting
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.settings.presets import PRESETS
from mario_a3c.storage.atomic import replacing
from mario_a3c.storage.config_file import read_settings, write_config
from mario_a3c.training.run import Training
from mario_a3c.training.start import plan, with_typed
from tests.conftest import ROOT, newest, rows
from tests.toys import Cue, register, toy_config


@pytest.mark.parametrize("text", ["2e6", "2_000_000", "2M", "2000k", " 2m ", 2e6])
def test_numbers_as_people_write_them(text):
    assert Config(steps=text).steps == 2_000_000


def test_choosing_minutes_lifts_an_earlier_limit_on_steps():
    assert merged({"steps": 5}, {"minutes": 2})["steps"] == 0
    assert merged({"minutes": 2}, {"seed": 1}, {"steps": 5})["minutes"] == 0
    assert merged({"minutes": 2, "steps": 5})["steps"] == 5


@pytest.mark.parametrize("name", PRESETS)
def test_presets_survive_a_trip_through_a_file(name, tmp_path):
    config = Config(preset=name)
    write_config(tmp_path / "config.toml", config)
    assert Config(**read_settings(tmp_path / "config.toml")) == config


def test_a_config_file_as_windows_saves_it(tmp_path):
    text = '\ufeffsteps = "2M"\r\nFrame-Skip = 6\r\nreward = "FLAG"\r\nvalidate_every = 1e6\r\n'
    (tmp_path / "config.toml").write_bytes(text.encode())
    expected = {"steps": 2_000_000, "frame_skip": 6, "reward": "flag", "validate_every": 10**6}
    assert read_settings(tmp_path / "config.toml") == expected


@given(
    st.sampled_from(sorted(SETTINGS.keys() - {"env"})),
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.lists(st.integers()),
)
def test_any_value_gives_a_typed_setting_or_an_error_that_names_it(name, value):
    try:
        assert type(parse_setting(name, value)) is SETTINGS[name].type
    except InputError as error:
        assert name in str(error)


@pytest.mark.parametrize("name", SETTINGS)
def test_every_setting_takes_its_choices_and_limits_as_values_and_as_text(name):
    for value in SETTINGS[name].metadata["allowed"] or [getattr(Config.plain(), name)]:
        assert parse_setting(name, value) == parse_setting(name, str(value)) == value


_LINES = st.lists(
    st.tuples(st.sampled_from([*SETTINGS, "[table]", "steps.x", ""]), st.text(max_size=12)).map(
        " = ".join
    )
    | st.sampled_from(
        ["steps = 1e400", "env = []", "seed = 1979-05-27", "lstm = 1", "gamma = -inf"]
    )
)


@given(st.binary() | _LINES.map(lambda lines: "\n".join(lines).encode(errors="replace")))
def test_any_config_file_gives_settings_or_a_clear_error(tmp_path_factory, data):
    (path := tmp_path_factory.getbasetemp() / "any.toml").write_bytes(data)
    try:
        assert read_settings(path).keys() <= SETTINGS.keys()
    except InputError as error:
        assert str(path) in str(error)


@given(st.data())
def test_any_file_of_good_settings_is_read_as_it_was_written(tmp_path_factory, data):
    names = data.draw(st.sets(st.sampled_from([n for n in SETTINGS if _allowed(n)]), min_size=1))
    settings = {name: data.draw(st.sampled_from(_allowed(name))) for name in sorted(names)}
    (path := tmp_path_factory.getbasetemp() / "good.toml").write_text(tomli_w.dumps(settings))
    assert read_settings(path) == settings


def _allowed(name):
    return SETTINGS[name].metadata["allowed"]


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    (path := tmp_path / "video.mp4").write_text("old")
    with pytest.raises(OSError), replacing(path) as partial:
        partial.write_text("half")
        raise OSError("disk full")
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def from_flags(*words, run=None):
    options = _parse(["train", *map(str, words)])
    request = with_typed(preset_and_file(options), typed_settings(options))
    training = Training(request, run, options.load)
    training.plan.refuse_pointless()
    return training.config


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"algo": "eigenoption", "env": "FourRooms-v0"},
        {"algo": "option-critic", "reward": "none"},
        {"algo": "option-critic", "env": "FourRooms-v0", "curiosity": "icm", "rollout": 10},
        {"env": "CartPole-v1", "minutes": 2},
        {"gamma": 0.98},
        {"gamma": 0.9, "final_gamma": 0.995},
        {"env": "1-2", "sticky_frames": 0, "steps": 5, "minutes": 1},
    ],
)
def test_flags_and_python_agree_and_the_flags_can_be_told_from_the_result(settings):
    config = Config(**settings)
    assert from_flags(*(f"--{k.replace('_', '-')}={v}" for k, v in settings.items())) == config
    assert from_flags(*flags_for(config)) == config


@pytest.mark.parametrize("flags", [*PRESETS, "curious --env CartPole-v1", "debug --env doom-dense"])
def test_a_presets_run_is_repeated_by_its_flags_and_by_its_file(flags, tmp_path):
    config = from_flags("--preset", *flags.split())
    assert from_flags(*flags_for(config, plan(config.request, None, None).spaces)) == config
    write_config(tmp_path / "config.toml", config)
    assert from_flags("--config", "config.toml") == config


@pytest.mark.parametrize("name", PRESETS)
def test_a_presets_file_works_as_a_config_file(name):
    file = ROOT / f"mario_a3c/settings/presets/{name}.toml"
    assert from_flags("--config", file) == from_flags("--preset", name)


def test_each_layer_wins_over_those_before_it(tmp_path):
    assert (Config().sticky_frames, Config(env="CartPole-v1").sticky_frames) == (0.25, 0)
    rooms = ("--env", "FourRooms-v0")
    assert (from_flags(*rooms).hidden_size, Config.hidden_size) == (128, 256)
    assert from_flags(*rooms, "--preset", "debug").hidden_size == 32
    (tmp_path / "mine.toml").write_text("hidden_size = 7\ngamma = 0.5\nroutes = 0")
    config = from_flags(*rooms, "--preset", "debug", "--config", "mine.toml", "--gamma", 0.7)
    assert (config.hidden_size, config.gamma, config.steps) == (7, 0.7, 400)


@pytest.mark.parametrize(
    ("flags", "discounts"),
    [
        ("", (0.98, 0.995)),
        ("--gamma 0.9", (0.9, 0)),
        ("--gamma 0.999", (0.999, 0)),
        ("--final-gamma 0.99", (0.98, 0.99)),
        ("--gamma 0.9 --final-gamma 0.995", (0.9, 0.995)),
        ("--preset explorer", (0.99, 0.995)),
        ("--preset player-tiles --gamma 0.9", (0.9, 0)),
        ("--config gamma.toml", (0.8, 0)),
        ("--config both.toml", (0.8, 0.97)),
        ("--config both.toml --gamma 0.9", (0.9, 0)),
        ("--config final.toml --gamma 0.9", (0.9, 0.97)),
    ],
)
def test_a_given_discount_moves_only_to_an_end_that_was_given_for_it(flags, discounts, tmp_path):
    (tmp_path / "gamma.toml").write_text("gamma = 0.8")
    (tmp_path / "final.toml").write_text("final_gamma = 0.97")
    (tmp_path / "both.toml").write_text("gamma = 0.8\nfinal_gamma = 0.97")
    config = from_flags(*flags.split())
    assert (config.gamma, config.final_gamma) == discounts


def test_a_resume_keeps_the_discounts_schedule_unless_it_is_given_a_discount():
    saved = dataclasses.asdict(Config())
    assert plan(Config(steps=9).request, saved, None).config.final_gamma == 0.995
    assert plan(Config(gamma=0.9).request, saved, None).config.final_gamma == 0
    assert dataclasses.replace(Config(**saved), gamma=0.9).final_gamma == 0


def test_the_papers_preset_updates_and_clips_as_the_papers_code_does():
    config = Config(preset="paper")
    assert (config.envs_per_thread * config.rollout, config.minibatches) == (20, 1)
    assert config.max_grad_norm * 20 == 40


@pytest.mark.parametrize(
    ("threads", "games", "steps_in_play"),
    [(2, 32, 2048), (3, 32, 1536), (4, 32, 2048), (8, 32, 4096), (12, 8, 1536), (16, 8, 2048)],
)
def test_more_workers_play_shorter_rollouts_and_at_last_fewer_games(threads, games, steps_in_play):
    config = Config(threads=threads)
    assert config.envs_per_thread == games
    assert threads * games * config.rollout == steps_in_play
    assert Config(env="CartPole-v1", threads=threads).rollout == 10


@pytest.mark.parametrize(
    "settings",
    [{"threads": 8}, {"threads": 8, "rollout": 32, "minibatches": 4}, {"observation": "pixels"}],
)
def test_a_cards_flags_repeat_a_recipe_that_follows_the_workers_and_the_view(settings):
    config = Config(**settings)
    assert from_flags(*flags_for(config)) == config


def test_the_whole_screen_is_seen_at_a_larger_size_than_the_closeup():
    assert (Config().observation, Config().frame_size) == ("closeup", 32)
    for config in (Config(observation="pixels"), Config(inner_wrapper="mine:Wrapper")):
        assert (config.observation, config.frame_size) == ("pixels", 42)


def test_a_baseline_has_its_own_boredom_until_another_is_given():
    assert [Config(curiosity=name).boredom for name in ("icm", "e3b", "rnd")] == [0.4, 0, 0]
    config = from_flags("--curiosity", "e3b", "--boredom", 0.15)
    assert config.boredom == from_flags(*flags_for(config)).boredom == 0.15


def test_players_that_we_did_not_train_get_the_plain_game():
    assert load_agent("random").config.game_settings == MarioSettings()
    ends = set()
    for seed in range(2):
        env = make_env("1-1")
        env.reset(seed=seed, options={"wait": 0})
        ends.add(tuple(env.step(3 * (step % 2))[4]["x"] for step in range(30)))
    assert len(ends) == 1


def test_a_resume_takes_what_was_given_and_nothing_from_a_preset(debug_run):
    saved = load_agent(debug_run).config
    assert from_flags("--preset", "curious", run=debug_run) == saved
    request = Config(preset="curious", gamma=0.5).request
    assert Training(request, debug_run, None).config == dataclasses.replace(saved, gamma=0.5)


@pytest.mark.parametrize(
    "changes",
    [
        {"gae_lambda": 0.5, "lstm": True},
        {"curiosity": "e3b"},
        {"env": "CartPole-v1"},
    ],
)
def test_replace_keeps_every_other_value(changes):
    config = Config(preset="debug", seed=3)
    changed = dataclasses.replace(config, **changes)
    assert dataclasses.asdict(changed) == dataclasses.asdict(config) | changes
    assert pickle.loads(pickle.dumps(changed)).given == changed.given


def test_a_loaded_agent_brings_its_game_and_network(debug_run):
    config = from_flags("--load", "1-1", "--preset", "debug")
    assert (config.hidden_size, config.steps) == (load_agent("1-1").config.hidden_size, 400)
    assert Training(Config().request, None, "Breakout-v5").config.env == "ALE/Breakout-v5"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--env doom-dense --emulator nes-py", "emulator has no effect on doom-dense"),
        ("--env CartPole-v1 --conv-layers 8x3x2", "conv_layers has no effect"),
        ("--env CartPole-v1 --frame-size 20", "frame_size has no effect"),
        ("--env CartPole-v1 --frame-skip 2", "frame_skip has no effect"),
        ("--env CartPole-v1 --actions complex", "actions has no effect"),
        ("--algo a3c --epochs 7", "epochs has no effect with a3c"),
        ("--curiosity none --curiosity-weight 0.3", "with no curiosity"),
        ("--options 3", "learns no options"),
        ("--reward none --reward-scale 3", "reward_scale has no effect with reward none"),
        ("--reward none --self-imitation 2", "self_imitation has no effect with reward none"),
        ("--validate-every 0 --validate-episodes 7", "while validate_every is off"),
        ("--entropy-weight 0 --entropy-decay 0.5", "while entropy_weight is off"),
        ("--curiosity-weight 0 --boredom 1", "while curiosity_weight is off"),
        ("--threads 1 --max-staleness 5", "max_staleness has no effect with one worker"),
        ("--rollout 1 --gae-lambda 0.5", "gae_lambda has no effect"),
        ("--lstm --envs-per-thread 1 --minibatches 2", "minibatches has no effect"),
        ("--no-float-images", "float_images has no effect"),
        ("--clip 0", "clip has no effect with a3c"),
        ("--option-epsilon 0", "learns no options"),
        ("--algo option-critic --final-gamma 0.9", "does not work with final_gamma"),
        ("--load mine.route", "mine.route is a route"),
        ("--noise-kind video", "needs --noise"),
        (
            "--preset player-tiles --reward none --curiosity icm",
            "the preset player-tiles sets observation = tiles",
        ),
        ("--preset stage", "the preset stage was removed; CHANGELOG.md"),
        ("--routes 3", "the setting routes was removed; CHANGELOG.md"),
        ("--config old.toml", "the setting rewind_starts was removed; CHANGELOG.md"),
        ("--load all", "the agent all was removed; CHANGELOG.md"),
        ("--n-steps 128", "did you mean '--rollout'"),
        ("--config theirs.toml", "did you mean 'entropy_weight'"),
    ],
)
def test_what_cannot_be_meant_is_refused_by_name(flags, cause, tmp_path):
    (tmp_path / "mine.route").write_text("{}")
    (tmp_path / "old.toml").write_text("rewind_starts = 0.5")
    (tmp_path / "theirs.toml").write_text("ent_coef = 0.01")
    with pytest.raises(InputError, match=cause):
        from_flags(*flags.split())


@pytest.mark.parametrize("name", ["batch_size", "learning_starts", "target_kl", "buffer_size"])
def test_another_librarys_setting_with_no_counterpart_gets_no_hint(name):
    with pytest.raises(InputError, match=f"^unknown setting '{name}'$"):
        Config(**{name: 1})


def test_every_setting_preset_and_metric_is_in_the_docs(debug_run):
    configuration = (ROOT / "docs/configuration.md").read_text()
    assert runpy.run_path(ROOT / "scripts/list-settings.py")["tables"]() in configuration
    assert all(f"| `{name}` | {own.summary} |" in configuration for name, own in PRESETS.items())
    metrics = (ROOT / "docs/metrics.md").read_text()
    logged = rows(debug_run / "metrics.jsonl")[-1] | rows(debug_run / "episodes.jsonl")[-1]
    assert [name for name in logged if f"`{name.removeprefix('validation_')}`" not in metrics] == []


def test_a_resume_from_python_keeps_what_the_caller_did_not_give():
    env = register("Cue", Cue)
    run = train(toy_config(env, steps=48, seed=5, gamma=0.5), quiet=True)
    first = load_agent(run).config
    train(Config(steps=96), run_dir=run, quiet=True)
    assert newest(run).config == dataclasses.replace(first, steps=96)
    train(Config(gamma=Config.gamma, steps=144), run_dir=run, quiet=True)
    assert newest(run).config == dataclasses.replace(first, steps=144, gamma=Config.gamma)
    copied = dataclasses.replace(first, steps=192)  # which gives every value, so gamma too
    train(copied, run_dir=run, quiet=True)
    assert newest(run).config == copied
