"""Makes the README's picture: the curious agent's first clear, small and at 20 frames a second."""

from pathlib import Path

from mario_a3c.playing.agent import prepare
from mario_a3c.playing.watching import Performance
from mario_a3c.viewing.video import write_video

if __name__ == "__main__":
    brain, config = prepare("1-1-curious", None, "builtin", sticky=0)
    for seed in range(20):
        performance = Performance(brain, config, seed)
        screens = [screen for screen, _ in performance.frames(1)]
        if performance.episodes[0]["flag"]:
            write_video(Path(__file__).parent.parent / "docs/curious.gif", screens[::3], 20)
            break
    else:
        raise SystemExit("the agent never reached the flag")
