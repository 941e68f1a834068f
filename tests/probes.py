"""What is measured both in a release and in today's code, through public names alone."""

import hashlib

import numpy as np

import mario_a3c

EPISODES = {
    "plain": {},
    "stages": {"env": "2-2,4-4,8-1", "actions": "complex", "frame_size": 64, "frame_stack": 2},
    "sticky": {"env": "1-2", "sticky": 0.25, "frame_skip": 6, "actions": "paper", "noops": 100},
    "noise": {"noise": 0.4, "reward": "none", "episode_steps": 50},
    "flag": {"env": "1-3", "reward": "flag", "frame_size": 17},
    "stalls": {"env": "SuperMarioBros2-1-1-v0", "stall_steps": 10},
    "whole-game": {"env": "SuperMarioBros-v0", "actions": "right-only"},
    "rooms": {"env": "FourRooms-v0", "goal_episodes": 1},
    "atari": {"env": "ALE/Breakout-v5"},
}


def seeded_play(config, steps=300):
    """Return a digest of every observation, and the rewards and the steps that ended episodes."""
    env = mario_a3c.make_env(config)
    generator = np.random.default_rng(0)
    digest = hashlib.sha256(env.reset(seed=1)[0].tobytes())
    rewards = []
    ends = []
    for step in range(steps):
        action = int(generator.integers(env.action_space.n)) if step % 3 else 3
        observation, reward, terminated, truncated, _ = env.step(action)
        digest.update(observation.tobytes())
        rewards.append(round(float(reward), 6))
        if terminated or truncated:
            ends.append([step, bool(terminated), bool(truncated)])
            digest.update(env.reset()[0].tobytes())
    return {"observations": digest.hexdigest(), "rewards": rewards, "ends": ends}


def fixed_observations(config):
    """Return [3, 2, ...]: three steps of two games, which every kind of agent can be shown."""
    space = mario_a3c.make_env(config).observation_space
    waves = np.sin(np.arange(6 * np.prod(space.shape)) ** 1.1).reshape(3, 2, *space.shape)
    return (128 + 100 * waves if space.dtype == np.uint8 else waves).astype(space.dtype)


def outputs_and_values(policy, config):
    """`policy` is the one private part here: no public name gives logits."""
    previous = policy.distribution.no_previous(2)
    memory = policy.blank_memory(2)
    outputs = []
    values = []
    for observations in fixed_observations(config):
        decision = policy.decide(observations, previous, memory)
        outputs.append(decision.outputs.tolist())
        values.append(decision.values.tolist())
        actions = policy.distribution.sample(decision.outputs, np.random.default_rng(0))
        previous = policy.distribution.as_previous(actions)
        memory = decision.memory
    return {"outputs": outputs, "values": values}


def score(agent):
    return mario_a3c.evaluate(agent, episodes=2, seed=3, sticky_frames=0)
