"""`python train.py FLAGS` is `mario-a3c train FLAGS`."""

import sys

from mario_a3c.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
