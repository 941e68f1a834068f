"""Play any exported agent with ONNX Runtime, and without TensorFlow.

mario-a3c export 1-1 -o agent.onnx
python examples/onnx_player.py agent.onnx [STAGE]
"""

import json
import sys

import numpy as np
import onnxruntime

import mario_a3c


def play(path, stage=None, episodes=5):
    """Yield each episode's last `info`, with its `return`. With no stage, play its own game."""
    session = onnxruntime.InferenceSession(path)
    metadata = session.get_modelmeta().custom_metadata_map
    settings = json.loads(metadata["settings"])
    # episode_steps=0 lifts the limit that training puts on an episode's length.
    config = mario_a3c.Config(env=stage or metadata["env"], episode_steps=0, **settings)
    with mario_a3c.make_env(config) as env:
        for seed in range(episodes):
            yield play_episode(session, env, seed)


def play_episode(session, env, seed):
    generator = np.random.default_rng(seed)
    output_names = [output.name for output in session.get_outputs()]
    inputs = first_inputs(session)
    observation, info = env.reset(seed=seed)
    total = 0.0
    ended = False
    while not ended:
        inputs["observation"] = observation[None]  # a batch of one
        outputs = dict(zip(output_names, session.run(output_names, inputs), strict=True))
        action = draw_action(outputs, generator)
        inputs["previous_action"] = np.array([action])
        if "memory" in inputs:
            inputs["memory"] = outputs["next_memory"]
        observation, reward, terminated, truncated, info = env.step(action)
        total += reward
        ended = terminated or truncated
    return info | {"return": total}


def first_inputs(session):
    """Return what the agent is given at an episode's start, beside the observation."""
    shapes = {each.name: (1, *each.shape[1:]) for each in session.get_inputs()}
    inputs = {}
    if shapes["previous_action"] == (1,):
        inputs["previous_action"] = np.array([-1])
    else:  # continuous actions
        inputs["previous_action"] = np.zeros(shapes["previous_action"], np.float32)
    if "memory" in shapes:  # only an LSTM has one
        inputs["memory"] = np.zeros(shapes["memory"], np.float32)
    return inputs


def draw_action(outputs, generator):
    if "probabilities" in outputs:
        probabilities = outputs["probabilities"][0]
        return int(generator.choice(len(probabilities), p=probabilities))
    draw = generator.normal(outputs["mean"][0], outputs["deviation"][0])
    return np.clip(draw, -1, 1).astype(np.float32)


if __name__ == "__main__":
    for info in play(*sys.argv[1:]):
        facts = [f"{name} {info[name]}" for name in ("distance", "flag") if name in info]
        print(", ".join([f"return {info['return']:.1f}", *facts]))
