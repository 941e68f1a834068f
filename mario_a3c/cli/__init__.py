"""The `mario-a3c` command.

Each verb has a file with `add_arguments` and `run`. `run` imports what it needs, so that `--help`
and a mistyped flag do not wait for TensorFlow.
"""

import argparse
import gc
import os
import sys
import threading
from collections.abc import Sequence
from typing import NoReturn

import threadpoolctl

from mario_a3c import machine
from mario_a3c.cli import (
    benchmark,
    compare,
    evaluate,
    explore,
    export,
    info,
    listing,
    play,
    record,
    report,
    train,
)
from mario_a3c.cli.parser import Parser
from mario_a3c.errors import InputError, RunError, users_traceback
from mario_a3c.terminal import BrokenPipeGuard, printable, printable_lines
from mario_a3c.training.signals import on_signals, unwind
from mario_a3c.version import VERSION

_VERBS = {
    "train": train,
    "play": play,
    "record": record,
    "eval": evaluate,
    "compare": compare,
    "benchmark": benchmark,
    "report": report,
    "explore": explore,
    "export": export,
    "info": info,
    "list": listing,
}


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = Parser(
        prog="mario-a3c",
        description="Train, watch and understand a curiosity-driven Super Mario Bros. agent.",
    )
    parser.add_argument("--version", action="version", version=f"mario-a3c {VERSION}")
    verbs = parser.add_subparsers(dest="verb", metavar="VERB", required=True)
    for name, module in _VERBS.items():
        summary = module.__doc__
        module.add_arguments(verbs.add_parser(name, help=summary, description=summary))
    options, unknown = parser.parse_known_args(arguments)
    if unknown:
        verbs.choices[options.verb].refuse_unknown(unknown[0])
    return options


def _fail(error: BaseException, status: int) -> int:
    """Print the error as one line, after its traceback if it came from the user's own code."""
    line = printable(" ".join(str(error).splitlines()))
    print(f"{printable_lines(users_traceback(error))}mario-a3c: {line}", file=sys.stderr)
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    # Workers fill the cores, and these libraries' own threads would only get in their way.
    threadpoolctl.threadpool_limits(1, user_api="blas")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    try:
        with on_signals(unwind):
            options = _parse(arguments)
            _VERBS[options.verb].run(options)
    except InputError as error:
        return _fail(error, 2)
    except (RunError, OSError) as error:
        return _fail(error, 1)
    except ModuleNotFoundError as error:
        if users_traceback(error):
            return _fail(error, 1)
        return _fail(RunError(f"{error}; install first, with `make install` or `pip install .`"), 1)
    except KeyboardInterrupt as interrupt:
        return getattr(interrupt, "exit_status", 130)
    finally:
        gc.freeze()  # or Python spends seconds collecting TensorFlow's objects as it exits
    return 0


def run_and_exit(arguments: Sequence[str] | None = None) -> NoReturn:
    """The program's entry point. Unlike `main`, it may change the whole process, and ends it."""
    machine.hides_gpus = True
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or open(os.devnull, "w")  # noqa: SIM115
        stream.reconfigure(errors="backslashreplace")  # Windows's pipes lack most characters
        setattr(sys, name, BrokenPipeGuard(stream))
    status = main(arguments)
    if any(thread.daemon for thread in threading.enumerate()):
        # A thread that is stuck in native code can crash or block an orderly shutdown.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
    sys.exit(status)
