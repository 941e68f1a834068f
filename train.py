"""`python train.py FLAGS` is `mario-a3c train FLAGS`."""

import sys

from mario_a3c.cli import run_and_exit

if __name__ == "__main__":
    run_and_exit(["train", *sys.argv[1:]])
