"""Show the shipped agents, the presets and the stages."""

import argparse

from mario_a3c.settings.presets import PRESETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """This verb has none."""


def run(options: argparse.Namespace) -> None:
    from mario_a3c.games.doom import STARTS
    from mario_a3c.games.families import find_game
    from mario_a3c.mario.stages.levels import STAGES, Level
    from mario_a3c.storage.agent_file import read_checkpoint
    from mario_a3c.storage.library import shipped_agents

    print("Agents")
    for name, path in shipped_agents().items():
        agent = read_checkpoint(path)
        game = find_game(agent.config.env)
        print(f"  {name:18}{game.short_id}: {agent.caption}")
    print(f"  {'random':18}the uniform baseline")
    print("\nPresets")
    for name, preset in PRESETS.items():
        print(f"  {name:18}{preset.summary}")
    print("\nStages (4-4, 7-4 and 8-4 are mazes: a wrong turn loops back, and a lap pays nothing)")
    for stage in range(4):
        print("  " + "  ".join(level.short_id for level in STAGES[stage::4]))
    print(f"  {'1-1,1-2 or all':24}several stages")
    print(f"  {'generated, generated-17':24}a new stage for each episode, or that of a seed")
    print(f"  {'my-stage.txt, folder/':24}a stage that you drew as text, or each one in a folder")
    print(f"  {Level().id:24}the whole game")
    print(f"  {Level(True).id:24}Lost Levels")
    print(f"  {Level(True, 1, 1).id:24}one of its stages, from 1-1 to 4-4")
    print(f"\nDoom's mazes\n  {', '.join(STARTS)}")
