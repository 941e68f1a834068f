"""Write a slim agent file to give away, with a card of its scores; or an ONNX policy."""

import argparse

from mario_a3c import parts
from mario_a3c.cli.shared import add_part_arguments
from mario_a3c.settings.groups.mario import STICKY_FRAMES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help="an agent file, a run or a shipped agent")
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE", help="a .safetensors or .onnx file"
    )
    parser.add_argument("--env", help="to score it on (default: the agent's own)")
    parser.add_argument("--episodes", metavar="N", default=100, help="(default: 100)")
    parser.add_argument("--seed", metavar="N", default=0, help="(default: 0)")
    parser.add_argument(
        "--sticky-frames", metavar="P", help=f"in its score (default: {STICKY_FRAMES} on Mario)"
    )
    add_part_arguments(parser)


def run(options: argparse.Namespace) -> None:
    from mario_a3c.reports.card import export

    written = export(
        options.agent,
        options.output,
        env=options.env,
        episodes=options.episodes,
        seed=options.seed,
        sticky_frames=options.sticky_frames,
        **{kind: getattr(options, kind) for kind in parts.KINDS},
    )
    if written.suffix == ".md":
        print(f"Wrote {options.output} and {written}")
    else:
        print(f"Wrote {written}")
