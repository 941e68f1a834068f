"""The stack that people start from: gym-super-mario-bros as it comes, and Stable-Baselines3."""

import multiprocessing
import time
from typing import Any

import cv2
import gymnasium as gym
import numpy as np
from mario_a3c.wrappers import FrameSkip

from mario_a3c.machine import usable_cores

_SIDE = 42


def _small_gray(screen: np.ndarray) -> np.ndarray:
    gray = cv2.cvtColor(screen, cv2.COLOR_RGB2GRAY)
    return cv2.resize(gray, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)[..., None]


def stock_env() -> gym.Env:
    """Return World 1-1 on nes-py, with our frame size and frame skip."""
    import gym_super_mario_bros
    from gym_super_mario_bros.actions import SIMPLE_MOVEMENT
    from nes_py.wrappers import JoypadSpace

    cv2.setNumThreads(1)
    env = JoypadSpace(gym_super_mario_bros.make("SuperMarioBros-1-1-v0"), SIMPLE_MOVEMENT)
    space = gym.spaces.Box(0, 255, (_SIDE, _SIDE, 1), np.uint8)
    return gym.wrappers.TransformObservation(FrameSkip(env, 4), _small_gray, space)


def _step_at_random(seed: int, seconds: float) -> float:
    env = stock_env()
    env.reset(seed=seed)
    env.action_space.seed(seed)
    steps = 0
    start = time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        _, _, terminated, truncated, _ = env.step(env.action_space.sample())
        steps += 1
        if terminated or truncated:
            env.reset()
    return steps / elapsed


def stepping_alone(seconds: float) -> float:
    """Return the steps a second of a process on each core that does no learning."""
    with multiprocessing.get_context("spawn").Pool(usable_cores()) as pool:
        return sum(pool.starmap(_step_at_random, [(n, seconds) for n in range(usable_cores())]))


def stable_baselines_a2c(seconds: float) -> float:
    """Return A2C's steps a second, with its default network and eight environment processes."""
    import torch
    from stable_baselines3 import A2C
    from stable_baselines3.common.vec_env import SubprocVecEnv, VecFrameStack

    torch.set_num_threads(usable_cores())
    makers: list[Any] = [stock_env] * 8
    envs = VecFrameStack(SubprocVecEnv(makers), 4)
    model = A2C("CnnPolicy", envs, seed=0, device="cpu")
    model.learn(200)
    first_step = model.num_timesteps
    start = time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        model.learn(200, reset_num_timesteps=False)
    envs.close()
    return (model.num_timesteps - first_step) / elapsed
