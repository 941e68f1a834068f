"""The docs' tables, made from the stored results. A row maps each column's title to its cell."""

import json
from collections.abc import Callable, Iterable
from statistics import fmean, median
from typing import Any

import harness
import scores
from experiments import ABLATIONS, PLAYERS

from mario_a3c.benchmark import page, summary, tasks
from mario_a3c.benchmark.results import Result, shipped_results

Row = dict[str, str]

_WON = ("flag_rate", "solved_rate", "mean_return")  # in Doom, only the goal pays, and it pays 1


def stored(name: str) -> Any:
    return json.loads((harness.RESULTS / f"{name}.json").read_text())


def runs_of(experiment: str, variant: str = "") -> list[dict[str, Any]]:
    """Return an experiment's runs, or those of one variant, such as "curiosity=icm"."""
    runs = stored(f"learning/{experiment}")["runs"]
    return [run for run in runs if not variant or variant in run["run"].split(",")]


def _icm_among(results: list[Result]) -> Result:
    (icm,) = (result for result in results if result.curiosity == "icm")
    return icm


def benchmark_runs(task: str) -> list[dict[str, Any]]:
    """Return ICM's runs on a task of the benchmark that is won or lost, as `runs_of` would."""
    result = _icm_among(shipped_results(tasks.FULL)).tasks[task]
    return [
        {"steps": result.steps, "solved_rate": value, "random_solved_rate": result.random}
        for value in result.values
    ]


def _won(runs: list[dict[str, Any]], prefix: str = "") -> list[float]:
    key = next(key for key in _WON if key in runs[0])
    return [run[prefix + key] for run in runs]


def _rates(rates: Iterable[float]) -> str:
    return ", ".join(f"{rate:.0%}" for rate in rates)


def _numbers(numbers: Iterable[float]) -> str:
    return "; ".join(f"{number:,.0f}" for number in numbers)


def rounded_steps(steps: float) -> str:
    return f"{steps / 1e6:.1f}M" if steps >= 950_000 else f"{round(steps, -4) / 1e3:.0f}k"


def _length(runs: list[dict[str, Any]]) -> str:
    return rounded_steps(median(run["steps"] for run in runs))


def headline() -> Iterable[Row]:
    both = "the game's, and curiosity"
    for runs, task, reward, time in [
        (runs_of("defaults"), "World 1-1, the default recipe", both, "1 minute"),
        (runs_of("no-reward"), "World 1-1, `--reward none`", "curiosity only", "2 minutes"),
        (benchmark_runs("doom"), "Doom's very sparse maze", "at the goal, and curiosity", ""),
        (benchmark_runs("minigrid"), "MiniGrid's DoorKey", "at the goal, and curiosity", ""),
    ]:
        yield {
            "Task": task,
            "Reward": reward,
            "Training": time or f"{_length(runs)} steps",
            "Episodes won": f"{median(_won(runs)):.0%}",
            "Won by random play": f"{median(_won(runs, 'random_')):.0%}",
        }


def _mario_cells(runs: list[dict[str, Any]]) -> Row:
    return {
        "Steps": _length(runs),
        "Flag rates": _rates(_won(runs)),
        "Mean distances": _numbers(run["mean_distance"] for run in runs),
        "Random policy's flag rate": f"{runs[0]['random_flag_rate']:.0%}",
        "Its distance": f"{runs[0]['random_mean_distance']:,.0f}",
    }


def first_stage() -> Iterable[Row]:
    for experiment, training in [
        ("defaults", "1 minute, with the game's reward and ICM"),
        ("no-reward", "2 minutes, with ICM alone"),
    ]:
        yield {"Experiment": f"`{experiment}`", "Training": training} | _mario_cells(
            runs_of(experiment)
        )


def workers() -> Iterable[Row]:
    for count in (2, 8):
        yield {"Workers": str(count)} | _mario_cells(runs_of("workers", f"threads={count}"))
    yield {"Workers": "16"} | _mario_cells(runs_of("many-workers"))


def runs_by_stage(recipe: str) -> dict[str, dict[str, Any]]:
    """Return the one run of each stage that `stages.py` has trained with this recipe."""
    results = stored("stages").get(recipe, {})
    return {stage: result["runs"][0] for stage, result in results.items()}


def stages() -> Iterable[Row]:
    runs = list(runs_by_stage("default").values())
    yield {
        "Stages trained": str(len(runs)),
        "Mean flag rate": f"{fmean(_won(runs)):.0%}",
        "Stages above 70%": str(sum(rate > 0.7 for rate in _won(runs))),
        "Random policy's mean": f"{fmean(_won(runs, 'random_')):.0%}",
    }


def hardest_stages() -> Iterable[Row]:
    control = runs_by_stage("control")
    default = runs_by_stage("default")
    names = sorted(control)
    for player, runs, key in [
        ("the default", default, "flag_rate"),
        ("`--curiosity none`", control, "flag_rate"),
        ("the random policy", default, "random_flag_rate"),
    ]:
        rates = {name: runs[name][key] for name in names}
        rates["Mean"] = fmean(rates.values())
        yield {"Flag rate of": player} | {title: f"{rate:.0%}" for title, rate in rates.items()}


def rare_reward() -> Iterable[Row]:
    flag_runs = runs_of("flag", "curiosity=icm"), runs_of("flag", "curiosity=none")
    for task, curious, plain in [
        ("1-1, paid only at the flag", *flag_runs),
        ("`MiniGrid-DoorKey-8x8-v0`", benchmark_runs("minigrid"), runs_of("doorkey-none")),
        ("`MiniGrid-MultiRoom-N6-v0`", runs_of("multiroom"), runs_of("multiroom-none")),
        ("the ICM paper's very sparse Doom maze", benchmark_runs("doom"), runs_of("doom-none")),
    ]:
        yield {
            "Task": task,
            "Steps": _length(curious),
            "Won with ICM": _rates(_won(curious)),
            "Without": _rates(_won(plain)),
            "Random policy": _rates(_won(curious, "random_")[:1]),
        }


def ablations() -> Iterable[Row]:
    for name, words in ABLATIONS.items():
        runs = runs_of("ablations", f"curiosity={name}".replace(":", "_"))  # as in a folder's name
        distances = [run["mean_distance"] for run in runs]
        yield {
            "ICM": words,
            "Mean distances": _numbers(distances),
            "Their mean": f"{fmean(distances):,.0f}",
            "Random policy's": f"{runs[0]['random_mean_distance']:,.0f}",
        }


def exploration() -> Iterable[Row]:
    for name, result in sorted(stored("exploration").items()):
        found_at = result["found_at"].values()
        is_complete = len(found_at) == result["of"]
        row = {"Run": name}
        for millions in (1, 2, 5, 10):
            found = sum(step <= millions * 10**6 for step in found_at)
            is_known = is_complete or result["steps"] >= millions * 10**6
            row[f"Stages at {millions}M steps"] = str(found) if is_known else ""
        row["All found by"] = rounded_steps(max(found_at)) if is_complete else ""
        victory = result["victory"]
        row["The princess by"] = ""
        if victory:
            row["The princess by"] = (
                f"{rounded_steps(victory['step'])}, {victory['seconds'] / 60:.0f} min"
            )
        yield row | {"The run's length": rounded_steps(result["steps"])}


def sequels() -> Iterable[Row]:
    for name, result in sorted(stored("sequels").items()):
        yield {
            "Run": name,
            "Minutes": f"{result['minutes']:.0f}",
            "Steps": rounded_steps(result["steps"]),
            "Cleared 1-1": "yes" if result["cleared_1_1"] else "no",
            "Stages entered": ", ".join(result["stages"]) or "none",
            "Places reached": f"{result['places']:,}",
        }


def bonuses() -> Iterable[Row]:
    return _shipped_bonuses(tasks.FULL)


def quick_bonuses() -> Iterable[Row]:
    return _shipped_bonuses(tasks.QUICK)


def _shipped_bonuses(size: tasks.Size) -> Iterable[Row]:
    results = shipped_results(size)
    icm = _icm_among(results)
    chances = {label: f"{chance:.2f}" for label, chance in summary.chances(icm, results).items()}
    for result in results:
        yield {
            "Bonus": f"`{result.curiosity}`",
            "Overall": page.overall_cell(result),
            **{task.title: page.score_cell(result.tasks[task.name]) for task in size.tasks},
            "Chance that `icm` beats it": chances.get(result.label, ""),
        }


def players() -> Iterable[Row]:
    for name in PLAYERS:
        tests = stored(f"players/{name.replace(' --', '-')}")
        few_lives = tests["3 lives"]
        many_lives = tests["100 lives"]
        yield {
            "Player": f"`{name}`",
            "The 32 stages": scores.cells(tests["all"])["Flag rate"],
            "Generated stages": scores.cells(tests["generated"])["Flag rate"],
            "Lost Levels": scores.cells(tests["lost-levels"])["Flag rate"],
            "Games finished on 3 lives": f"{few_lives['finished']} of {few_lives['episodes']}",
            "On 100 lives": f"{many_lives['finished']} of {many_lives['episodes']}",
            "Median deaths in those": f"{many_lives['median_deaths']:g}",
        }


def vector_games() -> Iterable[Row]:
    for preset in ("cartpole", "pendulum"):
        (run,) = runs_of(preset)
        yield {
            "Preset": f"`{preset}`",
            "Steps": rounded_steps(run["steps"]),
            "Mean return": f"{run['mean_return']:,.1f}",
            "Random policy": f"{run['random_mean_return']:,.1f}",
        }


def throughput() -> Iterable[Row]:
    result = stored("throughput")
    for name, words in {
        "training": f"training at the defaults, in at most {result['peak_megabytes']:,} MB",
        "stock stepping": "gym-super-mario-bros as it comes, on both cores, with no learning",
        "Stable-Baselines3 A2C": "Stable-Baselines3's A2C on that environment",
    }.items():
        ratio = result["ratios"].get(f"training / {name}")
        if name in result["samples"]:
            yield {
                "What runs": words,
                "Steps a second, in each round": _numbers(result["samples"][name]),
                "Our training is": f"{ratio:.0f} times as fast" if ratio else "",
            }


def scaling() -> Iterable[Row]:
    for device, by_workers in stored("scaling")["runs"].items():
        for workers, usage in by_workers.items():
            yield {
                "Workers": workers,
                "Networks on the": device.upper(),
                "Steps a second": f"{usage['steps_a_second']:,}",
                "Memory": f"{usage['megabytes']:,} MB",
            }


def console() -> Iterable[Row]:
    for game, speeds in stored("console_speed")["games"].items():
        yield {
            "Game": game,
            "Built-in console, frames a second": f"{speeds['builtin']:,.0f}",
            "nes-py": f"{speeds['nes-py']:,.0f}",
            "Ratio": f"{speeds['ratio']:.0f}",
        }


def step_profile() -> Iterable[Row]:
    parts = stored("step_profile")["microseconds"]
    for part, microseconds in parts.items():
        yield {
            "Part": part,
            "Microseconds a step": f"{microseconds:.0f}",
            "Share": f"{microseconds / parts['total']:.0%}",
        }


def locks() -> Iterable[Row]:
    result = stored("locks")
    yield {"Lock": "Python's", "Share of a worker's time": f"{result['python']:.1%}"}
    yield {"Lock": "the optimiser's", "Share of a worker's time": f"{result['optimiser']:.1%}"}


TABLES: dict[str, Callable[[], Iterable[Row]]] = {
    table.__name__: table
    for table in (
        *(headline, first_stage, workers, stages, hardest_stages, rare_reward, ablations),
        *(exploration, sequels, bonuses, quick_bonuses, players, vector_games),
        *(throughput, scaling, console, step_profile, locks),
    )
}
