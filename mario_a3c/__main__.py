from mario_a3c.cli import run_and_exit

run_and_exit()
