"""`compare`: trains each variant on each seed, scores them all alike, and writes the results."""

import dataclasses
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from mario_a3c import parts
from mario_a3c.config import merged, over_the_preset
from mario_a3c.errors import InputError
from mario_a3c.games.registry import import_named_module
from mario_a3c.presets import preset_settings
from mario_a3c.reports.comparison import check_outputs, write_comparison
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.training.run import Training
from mario_a3c.training.variants import folder_name

# These do not change what a run learns from, so a comparison may go on with others.
_FREE = {"steps", "minutes", "backend", "device", "checkpoint_seconds", "hang_seconds", "video"}
_FREE |= {"keep_checkpoints"}


@dataclasses.dataclass
class Comparison:
    folder: Path
    preset: str | None
    settings: Mapping[str, Any]  # of the config file and the flags
    load: str | None
    ray_address: str | None
    episodes: int

    def run(
        self, variants: list[dict[str, Any]], render: bool, say: Callable[[str], None]
    ) -> list[Path]:
        """Check every variant, train those that are not finished, and return the files written."""
        trainings, runs = [self._checked(variant) for variant in variants], []
        check_outputs(self.folder)
        for number, (variant, training) in enumerate(zip(variants, trainings, strict=True), 1):
            say(f"Run {number} of {len(variants)}: {folder_name(variant)}")
            run = training.run(render, quiet=False, ray_address=self.ray_address, hints=False)
            runs.append((variant, run))
        say("Scoring and drawing the runs...")
        return write_comparison(self.folder, runs, self.episodes)

    def _checked(self, variant: dict[str, Any]) -> Training:
        own = dict(variant)
        preset, run = (
            own.pop("preset", self.preset),
            RunDirectory(self.folder / folder_name(variant)),
        )
        try:
            import_named_module(own.get("env", ""))
            parts.trust(**{kind: own.get(kind) or None for kind in parts.KINDS})
            chosen = over_the_preset(preset, merged(self.settings, own))
            base = preset_settings(preset)
            wanted = dataclasses.asdict(Training(chosen, None, self.load, base).config)
            for name, saved in (run.settings() if run.is_run else {}).items():
                if saved != wanted[name] and name not in _FREE:
                    raise InputError(f"it was begun with {name} = {saved}; use another folder")
            training = Training(chosen, run.path, None if run.is_run else self.load, base)
            training.check(self.ray_address)
        except InputError as error:
            raise InputError(f"{run.path.name}: {error}") from error
        return training
