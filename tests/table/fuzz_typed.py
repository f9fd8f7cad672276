"""Damage a file at random, again and again, and run commands on it: `fuzz_typed.py FILE SEED ROUNDS`.

Each run must succeed or end in a message. This is a program of its own, so that a crash shows as its exit code.
"""

import faulthandler
import random
import sys
from contextlib import suppress
from pathlib import Path

from bnprep.cli import process
from bnprep.cli.group import cli
from bnprep.errors import BnprepError

COMMANDS = (
    ["filter-values", "--report", "report.json", "-o", "out.csv"],
    ["filter-values", "--on-missing", "drop", "-o", "out.parquet"],
    ["discretize", "-o", "out.arrow"],
)


def damaged(content, generator):
    content = bytearray(content)
    for _ in range(generator.choice([1, 1, 2, 5])):
        place = generator.randrange(len(content))
        flipped = content[place] ^ 1 << generator.randrange(8)
        content[place] = generator.choice([0, 0x7F, 0xFF, flipped, flipped, generator.randrange(256)])
    return content


if __name__ == "__main__":
    faulthandler.enable()
    process._configure()
    sound, seed, rounds = Path(sys.argv[1]).read_bytes(), int(sys.argv[2]), int(sys.argv[3])
    succeeded = 0
    for number in range(seed, seed + rounds):
        Path("damaged").write_bytes(damaged(sound, random.Random(number)))
        Path("round").write_text(str(number))
        with suppress(BnprepError):
            cli.main([*COMMANDS[number % len(COMMANDS)], "damaged", "-q"], standalone_mode=False)
            succeeded += 1
    print(succeeded)
