"""The window of `train --render`: one game that is explained, and the workers' own on the map."""

import dataclasses
import time

from mario_a3c.curiosity.archive.archive import Archive
from mario_a3c.games.coverage import Coverage
from mario_a3c.games.episodes import Episode, episode_means
from mario_a3c.games.families import find_game
from mario_a3c.playing.evaluation import play_episodes
from mario_a3c.playing.frames import Frame
from mario_a3c.playing.match import Match
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.playing.player import RandomPlayer
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.storage.jsonl import Row, read_rows
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.training.parameter_server import ParameterServer
from mario_a3c.training.progress import Progress
from mario_a3c.training.worker import Report
from mario_a3c.viewing import dashboard
from mario_a3c.viewing.canvas import Canvas
from mario_a3c.viewing.composer import Composer
from mario_a3c.viewing.live import picture
from mario_a3c.viewing.live.marks import ArchiveMarks
from mario_a3c.viewing.live.playback import Playback
from mario_a3c.viewing.window import KEYS_HEIGHT, Window

_SECONDS_BETWEEN_UPDATES = 4.0
_DRAWS_PER_SECOND = 10  # drawing takes its time from the workers
_RANDOM_EPISODES = 32
_TITLE = "Training in the background. This game is played with the newest weights."


class LiveView:
    """Call `tick` over and over on the main thread, for as long as it `is_open`.

    The game that the panel explains is the window's own, because a worker's runs far too fast
    for that. If `atlas` is not None, give it to the workers, and hand their reports to `follow`.
    """

    def __init__(
        self,
        server: ParameterServer,
        run: RunDirectory,
        progress: Progress,
        archive: Archive | None,
    ) -> None:
        self._server = server
        self._progress = progress
        self._player = NetworkPlayer(server.checkpoint())
        config = self._player.checkpoint.config
        game = find_game(config.env).for_validation()
        settings = dataclasses.replace(config.game_settings, emulator="builtin")
        match = Match(self._player, game, settings, config.seed)
        self._marks: ArchiveMarks | None = None
        states = game.saved_states(settings)
        if archive is not None and states:
            match = match._replace(archive=lambda: archive)
            self._marks = ArchiveMarks(archive, states)
        self._game = WatchedGame(match)

        self.atlas = self._game.tracker.atlas() if self._game.tracker else None
        self._playback = Playback()
        self._map: picture.LiveMap | None = None
        if self.atlas:
            self._map = picture.LiveMap(self.atlas, game.is_whole_game)
            if run.places.exists():
                self._light_up(Coverage.of(read_rows(run.places)))
        earlier = read_rows(run.metrics)
        chance = _distance_by_chance(match)
        self._dashboard = dashboard.Dashboard(earlier, server.share_done(), chance, game.is_unknown)
        self._beside = picture.WIDTH if self._map else 0
        below = dashboard.HEIGHT + KEYS_HEIGHT
        self._window = Window(
            self._game,
            self._game.frames(None),
            Composer(with_panel=True, title=_TITLE, below=below, beside=self._beside),
            mute=True,
            most_draws=_DRAWS_PER_SECOND,
            draw_more=self._draw_training,
        )
        self._updated = time.monotonic()
        self.is_open = True

    def report(self, row: Row, episodes: list[Episode]) -> None:
        """Take a new row of metrics, and the training episodes that have ended since the last."""
        self._dashboard.report(row, episodes, self._server.share_done(), self._progress.time_left)

    def follow(self, reports: list[Report]) -> None:
        """Take the workers' newest reports, as soon as they come."""
        for report in reports:
            self._playback.add(report.worker, report.spots, time.monotonic())
            self._light_up(report.coverage)

    def tick(self) -> None:
        """Show the next frame, and now and then fetch the newest weights and places."""
        if time.monotonic() - self._updated > _SECONDS_BETWEEN_UPDATES:
            self._updated = time.monotonic()
            self._player.update(self._server.checkpoint())
            if self._map and self._marks:
                self._map.mark(self._marks.survey())
        if not self._window.tick():
            self.close()

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._window.close()
            self._game.close()
            if self._map:
                self._map.close()

    def _light_up(self, coverage: Coverage) -> None:
        """A whole game's stages count as found by the same rule as in the log."""
        game = self._game.match.game
        if self._map and game.is_whole_game:
            self._map.light_up(map(game.stage_of_place, coverage.places))

    def _draw_training(self, canvas: Canvas, frame: Frame) -> None:
        left = canvas.width - self._beside
        bottom = canvas.height - KEYS_HEIGHT
        top = bottom - dashboard.HEIGHT
        self._dashboard.draw(canvas.part(0, top, left, dashboard.HEIGHT), frame)
        if self._map:
            players = self._playback.at(time.monotonic())
            self._map.draw(canvas.part(left, 0, self._beside, canvas.height), players)


def _distance_by_chance(match: Match) -> float | None:
    """Return the mean distance of random play, or None if the game may be too slow to measure it.

    The curve needs this baseline. Even with no learning it climbs at first, because the shortest
    episodes are the first to end.
    """
    settings = dataclasses.replace(match.settings, noise=0)
    if not match.game.is_quick or settings.wrapper or settings.inner_wrapper:
        return None
    chance = match._replace(player=RandomPlayer(match.player.spaces), settings=settings)
    return episode_means(list(play_episodes(chance, _RANDOM_EPISODES)))["mean_distance"]
