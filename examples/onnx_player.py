"""Play an exported agent on Mario-v0 with ONNX Runtime, and without TensorFlow.

mario-a3c export 1-1 -o agent.onnx
python examples/onnx_player.py agent.onnx 1-1
"""

import json
import sys

import gymnasium as gym
import numpy as np
import onnxruntime


def play(path, stage="1-1", episodes=5):
    """Yield each episode's last `info`."""
    session = onnxruntime.InferenceSession(path)
    settings = json.loads(session.get_modelmeta().custom_metadata_map["settings"])
    env = gym.make("mario_a3c:Mario-v0", stage=stage, sticky_frames=0.25, **settings)
    shapes = {given.name: given.shape for given in session.get_inputs()}

    for seed in range(episodes):
        generator, (observation, info) = np.random.default_rng(seed), env.reset(seed=seed)
        action, ended = -1, False
        state = {}
        if "memory" in shapes:  # only an LSTM has one
            state["memory"] = np.zeros((1, shapes["memory"][1]), np.float32)
        while not ended:
            inputs = {"observation": observation[None], "previous_action": [action], **state}
            probabilities, _value, *next_state = session.run(None, inputs)
            state = dict(zip(state, next_state, strict=True))
            action = int(generator.choice(env.action_space.n, p=probabilities[0]))
            observation, _, terminated, truncated, info = env.step(action)
            ended = terminated or truncated
        yield info


if __name__ == "__main__":
    for info in play(*sys.argv[1:]):
        print(f"distance {info['distance']}, {'flag' if info['flag'] else 'no flag'}")
