"""Show the shipped agents, the presets and the stages."""

import argparse

from mario_a3c.settings.presets import PRESETS

_OTHER_STAGES = {
    "1-1,1-2 or all": "several stages",
    "generated, generated-17": "a new stage for each episode, or that of a seed",
    "my-stage.txt, folder/": "a stage that you drew as text, or each one in a folder",
    "SuperMarioBros-v0": "the whole game",
    "SuperMarioBros2-v0": "Lost Levels",
    "SuperMarioBros2-1-1-v0": "one of its stages, from 1-1 to 4-4",
    "game.nes, game.zip": "a ROM of your own",
    "SuperMarioBros2USA-v0": "the American Super Mario Bros. 2, played like any ROM",
    "SuperMarioBros3-v0": "likewise, Super Mario Bros. 3",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """This verb has none."""


def run(options: argparse.Namespace) -> None:
    _print_agents()
    print("\nPresets")
    for name, preset in PRESETS.items():
        print(f"  {name:18}{preset.summary}")
    _print_stages()


def _print_agents() -> None:
    from mario_a3c.games.families import find_game
    from mario_a3c.storage.agent_file import read_checkpoint
    from mario_a3c.storage.library import shipped_agents

    print("Agents")
    for name, path in shipped_agents().items():
        agent = read_checkpoint(path)
        game = find_game(agent.config.env)
        print(f"  {name:18}{game.short_id}: {agent.caption}")
    print(f"  {'random':18}the uniform baseline")


def _print_stages() -> None:
    from mario_a3c.games.doom import STARTS
    from mario_a3c.mario.stages.levels import STAGES

    print("\nStages (4-4, 7-4 and 8-4 are mazes: a wrong turn loops back, and a lap pays nothing)")
    for row in range(4):  # each world is a column
        print("  " + "  ".join(level.short_id for level in STAGES[row::4]))
    for names, meaning in _OTHER_STAGES.items():
        print(f"  {names:24}{meaning}")
    print(f"\nDoom's mazes\n  {', '.join(STARTS)}")
