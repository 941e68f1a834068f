"""Makes the docs' picture of what the curious agent looks at, in its best episode of ten."""

from pathlib import Path

from mario_a3c import evaluate, record

DOCS = Path(__file__).parent.parent / "docs"
AGENT = "1-1-curious"

if __name__ == "__main__":
    seed = max(range(10), key=lambda s: evaluate(AGENT, episodes=1, seed=s)["mean_return"])
    (DOCS / "saliency.png").unlink(missing_ok=True)
    record(AGENT, DOCS / "saliency.png", seed=seed, saliency="action", at=4)
