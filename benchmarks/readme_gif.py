"""Makes the README's picture: the curious agent's first clear, small and at 20 frames a second."""

from pathlib import Path

from mario_a3c.playing.match import prepare
from mario_a3c.playing.watching import Playthrough
from mario_a3c.viewing.video import write_video

if __name__ == "__main__":
    for seed in range(20):
        playthrough = Playthrough(prepare("1-1-curious", seed=seed))
        screens = [screen for screen, _ in playthrough.frames(1)]
        if playthrough.episodes[0]["flag"]:
            write_video(Path(__file__).parent.parent / "docs/curious.gif", screens[::3], 20)
            break
    else:
        raise SystemExit("the agent never reached the flag")
