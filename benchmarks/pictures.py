"""Makes the docs' pictures of the curious agent, from the quickest clear of ten seeds."""

from pathlib import Path

import cv2
import numpy as np

from mario_a3c import evaluate
from mario_a3c.playing.match import prepare
from mario_a3c.playing.watching import Playthrough
from mario_a3c.viewing.composer import Composer
from mario_a3c.viewing.video import write_video

DOCS = Path(__file__).parent.parent / "docs"
AGENT, SALIENT_XS = "1-1-curious", range(400, 800)

if __name__ == "__main__":
    seed = max(range(10), key=lambda s: evaluate(AGENT, episodes=1, seed=s)["mean_return"])
    playthrough = Playthrough(prepare(AGENT, seed=seed))
    frames = list(playthrough.frames(1))
    write_video(DOCS / "curious.gif", (screen for screen, _ in frames[::3]), 20)
    near = [frame for frame in frames if frame[1].info["x"] in SALIENT_XS]
    frame = max(near, key=lambda frame: frame[1].explanations["action"]().sum())
    halves = []
    for overlay in ("action", "curiosity"):
        composer = Composer(with_panel=overlay == "curiosity")
        composer.overlay = overlay
        halves.append(composer.compose(playthrough, *frame))
    cv2.imwrite(str(DOCS / "saliency.png"), np.hstack(halves)[..., ::-1])
