"""`--env game.nes`, on small ROMs that the tests assemble."""

import contextlib
import hashlib
import itertools
import json
import shutil
import sys
import zipfile
from pathlib import Path

import gymnasium as gym
import harness
import numpy as np
import pygame
import pytest
from gymnasium.utils.env_checker import check_env
from mario_a3c.wrappers import ACTION_SETS
from mario_a3c.wrappers.actions import parse_presses

from mario_a3c import Config, load_agent, make_env, train
from mario_a3c.games import rom_files
from mario_a3c.games.batch import EnvBatch
from mario_a3c.games.families import find_game
from mario_a3c.games.roms.game import EPISODE_FRAMES
from mario_a3c.games.roms.places import place_of
from mario_a3c.nes import buttons
from mario_a3c.playing.journey import journey_of
from mario_a3c.playing.match import prepare
from mario_a3c.playing.press_recorder import PressRecorder
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.storage.archive_file import read_archive
from mario_a3c.storage.route_file import read_route, write_route
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.viewing.session import PlaySession
from tests.conftest import ROOT, files_in, needs_nes_py, newest
from tests.nes.roms import NO_AUDIO_IRQ, PICTURE_OFF, at_video, rom, store

ACTION = {name: index for index, name in enumerate(ACTION_SETS["general"])}
HAS_STARTED, ROOM, IS_BROKEN = 1, 2, 3  # addresses in the game's RAM
TINY = ("--threads", 1, "--envs-per-thread", 4, "--hidden-size", 8, "--conv-layers", "4x6x6")
ONLY = np.zeros(1, int)


def corridor(on_down=""):
    """A title that waits for Start. Then Right leads from room to room, each in its own colour."""
    breaking = f"lda 0; and #{buttons.DOWN}; beq paint; inc {IS_BROKEN}; {on_down}"
    each_frame = f"""
        {store(0x4016, 1, 0)} ldx #8
        next: lda $4016; lsr; ror 0; dex; bne next
        lda {HAS_STARTED}; bne walk
        lda 0; and #{buttons.START}; sta {HAS_STARTED}; jmp paint
        walk: lda 0; and #{buttons.RIGHT}; beq still; inc {ROOM}
        still: {breaking if on_down else ""}
        paint: {at_video(0x3F00)} lda {ROOM}; lsr; and #$3F; sta $2007; {at_video(0)}
    """
    setup = NO_AUDIO_IRQ + PICTURE_OFF + store(0x2000, 0x80) + store(0x2001, 0x0A)
    return rom(setup, nmi=each_frame)


CRASH = "jam"
FREEZE = f"{store(0x2000, 0)} stuck: inc 9; jmp stuck"


def forget_roms():
    """As in a new process."""
    rom_files._roms.clear()
    rom_files._paths.clear()


@pytest.fixture
def game_file():
    path = Path("shelf/My Game, (U).nes")
    path.parent.mkdir()
    path.write_bytes(corridor())
    yield path
    forget_roms()


@pytest.fixture
def run(game_file, cli):
    assert cli("train", "--env", game_file, *TINY, "--steps", 1500, "--run-dir", "run")[0] == 0
    forget_roms()
    return Path("run")


@pytest.mark.parametrize(
    ("on_down", "settings"),
    [
        ("", {}),
        ("", {"sticky": 0.3, "noise": 0.3, "frame_skip": 1, "frame_size": 84, "noops": 0}),
        (CRASH, {"frame_stack": 3, "lead_in": "noop*3 start*2"}),
        (FREEZE, {"frame_size": 200}),
    ],
)
def test_the_compiled_batch_equals_the_wrappers(on_down, settings):
    Path("game.nes").write_bytes(corridor(on_down))
    config = Config(env="game.nes", episode_steps=40, **settings)
    game = find_game(config.env)
    twins = [game.batch(config, 3), EnvBatch([game.make_env(config) for _ in range(3)])]
    generator = np.random.default_rng(0)
    for games in twins:
        for slot in range(3):
            games.reset(slot, seed=slot)
    ends = 0
    for _ in range(150):
        np.testing.assert_equal(*(games.observations for games in twins))
        slots = generator.permutation(3)[:2]
        actions = generator.integers(len(ACTION), size=2)
        outcomes = [games.step(actions, slots) for games in twins]
        np.testing.assert_equal(*outcomes)
        np.testing.assert_equal(*(games.observations for games in twins))
        for slot in slots[outcomes[0].truncated].tolist():
            for ask in ("info", "episode", "take_presses"):
                np.testing.assert_equal(*(getattr(games, ask)(slot) for games in twins))
            ends += 1
            for games in twins:
                options = {"state": games.save_state((slot + 1) % 3)} if ends % 2 else None
                games.reset(slot, options=options)
    compiled, wrapped = (games.take_coverage(range(3)).places for games in twins)
    assert ends > 3 and compiled == wrapped and len(compiled) > 1


def test_an_episode_has_a_fixed_length_and_no_reward(game_file):
    env = make_env(Config(env=str(game_file), frame_skip=60, episode_steps=0))
    env.reset(seed=0)
    steps = [env.step(ACTION["right"])[1:4] for _ in range(EPISODE_FRAMES // 60)]
    assert steps == [(0, False, False)] * (len(steps) - 1) + [(0, False, True)]


@pytest.mark.parametrize("seed", range(5))
def test_a_place_is_named_by_the_shades_of_its_blocks(seed):
    generator = np.random.default_rng(seed)
    # Each block's mean is so near the edge of a shade that every pixel can tip it.
    edges = generator.choice([63, 127, 191], (8, 8)).repeat(30, 0).repeat(32, 1)
    screen = (edges + generator.integers(3, size=edges.shape)).astype(np.uint8)
    shades = (screen.reshape(8, 30, 8, 32).mean((1, 3)) // 64).astype(np.uint8)
    name = hashlib.blake2b(shades.tobytes(), digest_size=6).hexdigest()  # as runs have stored it
    assert place_of(screen) == name


def test_places_are_the_same_for_agents_that_see_differently(game_file):
    def places(**settings):
        env = make_env(Config(env=str(game_file), sticky_frames=0, noops=0, **settings))
        env.reset(seed=0)
        for action in ["start"] + ["right"] * 20:
            env.step(ACTION[action])
        return env.get_wrapper_attr("take_coverage")().places

    assert len(places()) > 2 and places() == places(frame_size=14, frame_stack=5, noise=0.5)


@pytest.mark.parametrize("on_down", [CRASH, FREEZE])
def test_a_crash_or_a_freeze_ends_its_episode_and_stays_out_of_the_archive(on_down, cli):
    Path("game.nes").write_bytes(corridor(on_down))
    assert cli("train", "--env", "game.nes", *TINY, "--steps", 2000, "--run-dir", "run")[0] == 0
    config = newest(Path("run")).config
    game = find_game(config.env)
    games = game.batch(config, 1)
    started = 0
    for place in read_archive(RunDirectory(Path("run")).archive).places:
        games.reset(0, options={"state": game.saved_states(config).unpack(place.state)})
        assert not games.ram(0)[IS_BROKEN]
        started += bool(games.ram(0)[HAS_STARTED])
    assert started

    games.reset(0, seed=0)
    for action in ("start", "start", "down", *["noop"] * 10):
        if games.step(np.array([ACTION[action]]), ONLY).truncated[0]:
            break
    assert games.info(0)["frozen"]


def test_a_long_scene_that_ignores_the_buttons_is_no_freeze():
    wait = "ldy #200; outer: ldx #100; inner: jsr rest; dex; bne inner; dey; bne outer"
    listen = f"listen: lda $4016; jmp listen; rest: {'nop;' * 60} rts"
    Path("game.nes").write_bytes(rom(f"{NO_AUDIO_IRQ} {wait}; {listen}"))
    env = make_env("game.nes")
    env.reset(seed=0)
    heard = []
    for _ in range(40):
        assert not env.step(0)[3]
        heard.append(env.get_wrapper_attr("_unheard_steps"))
    assert max(heard) > 12 and heard[-1] == 0


@pytest.mark.parametrize("preset", [(), ("--preset", "explorer")])
def test_it_trains_by_the_explorers_recipe_with_start_among_its_actions(preset, game_file, cli):
    flags = ("--env", game_file, *TINY, "--steps", 128, "--run-dir", "run")
    assert cli("train", *preset, *flags)[0] == 0
    agent = newest(Path("run"))
    explorer = Config(preset="explorer")
    for name in ("reward", "go_back", "curiosity", "learning_rate", "frame_skip", "gamma"):
        assert getattr(agent.config, name) == getattr(explorer, name)
    assert agent.config.actions == "general" and "start" in agent.spaces.action_names


def test_a_journey_passes_the_title_and_replays_to_an_archived_state(run, game_file):
    write_route(Path("way.route"), journey_of(run))
    route = read_route(Path("way.route"))
    assert b"shelf" not in Path("way.route").read_bytes()
    config = Config.plain(env=route.env, actions=route.action_set, frame_skip=1)
    game = find_game(route.env)
    games = game.batch(config, 1)
    games.reset(0, options={"wait": 0})
    for action in route.actions:
        games.step(np.array([action]), ONLY)
    assert games.ram(0)[HAS_STARTED] and games.ram(0)[ROOM]
    states = game.saved_states(config)
    archived = [place.state for place in read_archive(RunDirectory(run).archive).places]
    assert states.pack(games.save_state(0)) in archived


def test_a_run_finds_its_rom_again_and_refuses_another(run, game_file, cli):
    def resume(*flags):
        forget_roms()
        return cli("train", "--run-dir", run, "--steps", newest(run).step + 128, *flags)

    env = newest(run).config.env
    code = corridor()[-2 * 8192 :][:64]
    assert not any(code in data for data in files_in(run).values())
    assert resume()[0] == 0

    game_file.write_bytes(corridor(CRASH))
    status, _, errors = resume()
    assert status == 2 and game_file.name in errors and "is a different file" in errors
    assert resume("--env", game_file)[0] == 2

    game_file.unlink()
    status, _, errors = resume()
    assert status == 2 and f"needs the ROM {game_file.name}" in errors
    assert cli("info", run)[0] == 0

    with zipfile.ZipFile("moved.zip", "w") as moved:
        moved.writestr("other name.nes", corridor())
    assert resume("--env", "moved.zip")[0] == 0
    assert resume()[0] == 0 and newest(run).config.env == env


def test_an_export_has_no_path_and_asks_for_the_rom_by_name(run, game_file, cli):
    assert cli("export", run, "-o", "out/agent.safetensors", "--episodes", 1)[0] == 0
    assert not any(b"shelf" in data for data in files_in(Path("out")).values())
    assert f"--env '{game_file.name}'" in Path("out/agent.md").read_text()

    def evaluate(*flags):
        forget_roms()
        return cli("eval", "out/agent.safetensors", "--episodes", 1, "--json", *flags)

    status, _, errors = evaluate()
    assert status == 2 and f"needs the ROM {game_file.name}" in errors
    score = json.loads(evaluate("--env", game_file)[1])
    chance = cli("eval", "random", "--env", game_file, "--episodes", 1, "--json")[1]
    assert score["coverage"] == score["mean_places"] > 1 and "mean_return" not in score
    assert score["random_coverage"] == json.loads(chance)["coverage"]
    Path(game_file.name).write_bytes(corridor(CRASH))
    status, _, errors = evaluate("--env", game_file.name)
    assert status == 2 and "different file" in errors
    shutil.copy(game_file, game_file.name)
    assert evaluate()[0] == 0


@pytest.mark.parametrize(
    ("contents", "flags", "cause"),
    [
        (None, (), "does not exist"),
        (b"hello", (), "not an NES ROM"),
        (corridor()[:-1], (), "cut short"),
        (rom("nop", mapper=7), (), "mapper 7"),
        (corridor(), ("--actions", "complex"), "has no Start"),
        (corridor(), ("--reward", "game"), "pays nothing"),
        (corridor(), ("--emulator", "nes-py"), "built-in console"),
        (corridor(), ("--lead-in", "jump*3"), "lead_in: the buttons are"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line(contents, flags, cause, cli):
    if contents:
        Path("game.nes").write_bytes(contents)
    status, _, errors = cli("train", "--env", "game.nes", *flags)
    assert status == 2 and cause in errors and errors.count("\n") == 1
    assert not Path("runs").exists()


def test_a_persons_presses_become_a_route_that_can_be_shown(game_file, cli):
    session = PlaySession(prepare("random", env=str(game_file)), alone=True, human=True)
    recorder = PressRecorder(session.match, Path("mine.route"))
    keys = {5: pygame.K_RETURN, 6: pygame.K_RSHIFT, 10: pygame.K_RIGHT}
    game = WatchedGame(session.match)
    for frame in itertools.islice(game.frames(1), 200):
        recorder.note(frame)
        if frame.clock in keys:
            session._controls.handle(pygame.event.Event(pygame.KEYDOWN, key=keys[frame.clock]))
    recorder.close()
    assert read_route(Path("mine.route")).actions[-1] == (
        buttons.START | buttons.SELECT | buttons.RIGHT
    )
    assert game.env.unwrapped.nes.ram[ROOM] > 150

    flags = ("--env", game_file, *TINY, "--steps", 1, "--run-dir", "run", "--show", "mine.route")
    assert cli("train", *flags)[0] == 0
    places = read_archive(RunDirectory(Path("run")).archive).places
    assert any(buttons.SELECT & press for place in places for press in place.legs[-1].presses)


def test_mario_is_never_paused(cli):
    status, _, errors = cli("train", "--actions", "general")
    assert status == 2 and "Start would pause" in errors


def test_presses_are_read_as_frames():
    both = buttons.RIGHT | buttons.A
    assert parse_presses("noop*2 Start right+A*2") == bytes([0, 0, buttons.START, both, both])


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_is_a_gymnasium_id(game_file):
    env = gym.make("NES-v0", rom=game_file, frame_size=84, render_mode="rgb_array")
    check_env(env, skip_render_check=True)
    assert env.observation_space.shape == (84, 84, 4) and env.render().shape == (240, 256, 3)
    with contextlib.closing(gym.make_vec("NES-v0", 2, rom=game_file)) as games:
        games.reset(seed=0)
        games.step([ACTION["start"]] * 2)
        assert games.envs[0].unwrapped.nes.ram[HAS_STARTED]


def is_in_a_stage_of_mario_2(ram):
    return ram[0x04C2] == 0x1F  # two hearts


def is_in_a_stage_of_mario_3(ram):
    return any(ram[0x05EE:0x05F1])  # the clock


@needs_nes_py  # as the package that has these games does
@pytest.mark.parametrize(
    ("name", "is_in_a_stage"),
    [
        ("SuperMarioBros2USA-v0", is_in_a_stage_of_mario_2),
        ("SuperMarioBros3-1-2-v0", is_in_a_stage_of_mario_3),
    ],
)
def test_a_sequels_run_from_the_last_release_plays_and_resumes(name, is_in_a_stage, capsys):
    shutil.unpack_archive(ROOT / "tests/fixtures/release-0.3/sequels.zip")
    agent = load_agent(name)
    env = make_env(agent.config)
    observation, _ = env.reset(seed=0)
    assert is_in_a_stage(env.unwrapped.nes.ram)
    env.step(agent.act(observation))

    before = newest(Path(name))
    train(Config(steps=20, learning_rate=0), run_dir=name)
    after = newest(Path(name))
    assert after.step == 20 and "built-in console" in capsys.readouterr().err
    np.testing.assert_equal(after.part("policy"), before.part("policy"))


@pytest.mark.skipif(sys.platform != "linux", reason="Ray is tested on Linux")
def test_a_worker_on_ray_is_sent_the_rom(game_file):
    pytest.importorskip("ray")
    flags = ["--env", game_file, *TINY, "--steps", 512, "--backend", "ray"]
    harness.train(Path("run"), list(map(str, flags)))
    assert newest(Path("run")).step == 512
    assert read_archive(RunDirectory(Path("run")).archive).places
