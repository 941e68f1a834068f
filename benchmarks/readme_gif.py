"""Makes the README's picture: the curious agent's first episode, small and at 20 fps."""

import itertools
from pathlib import Path

from mario_a3c.playback.agent import prepare
from mario_a3c.playback.performance import Performance
from mario_a3c.playback.video import write_video

if __name__ == "__main__":
    performance = Performance(*prepare("1-1-curious", None, "builtin", sticky=0), seed=0)
    screens = (screen for screen, _ in itertools.islice(performance.frames(1), 0, None, 3))
    write_video(Path(__file__).parent.parent / "docs/curious.gif", screens, 20)
    print(performance.episodes)
