"""Say what an agent is, and every run that its weights went through."""

import argparse
import json
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mario_a3c.storage.agent_file import Checkpoint


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help="an agent file, a run or a shipped agent")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(options: argparse.Namespace) -> None:
    from mario_a3c.storage.library import find_checkpoint

    agent = find_checkpoint(options.agent)
    weights = sum(tensor.size for tensor in agent.part("policy").values())
    if options.json:
        totals = {"steps": sum(run.steps for run in agent.lineage), "weights": weights}
        print(json.dumps({"caption": agent.caption, **totals, **agent.description()}))
    else:
        _print_agent(agent, weights)
        _print_lineage(agent)


def _print_agent(agent: "Checkpoint", weights: int) -> None:
    config = agent.config
    layers = "dense layers" if agent.spaces.vector_size else f"convolutions {config.conv_layers}"
    core = "an LSTM" if config.lstm else "a dense layer"
    network = f"{config.encoder or layers}, then {core} of {config.hidden_size}"
    print(agent.caption)
    print(f"Plays    {config.env}, with {agent.spaces}")
    print(f"Actions  {', '.join(agent.spaces.action_names) or 'not recorded'}")
    print(f"Network  {network}; {weights:,} weights")


def _print_lineage(agent: "Checkpoint") -> None:
    if agent.lineage[0].earlier_runs_unknown:
        print("Before   unknown: format 1 did not record where its first weights came from")
    for number, run in enumerate(agent.lineage, 1):
        print(
            f"Run {number:<5}{run.env}: {run.steps:,} steps in {run.minutes:.1f} minutes; "
            f"reward {run.reward}, curiosity {run.curiosity}, wrapper {run.wrapper or 'none'}, "
            f"teachers {', '.join(run.teachers) or 'none'}; version {run.version}"
        )
