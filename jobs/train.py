"""Train one model on a Ray cluster. Takes the arguments of `precofact train`.

ray job submit --working-dir . -- python jobs/train.py classifier --recipe R ...
"""

import sys

from precofact.cli import main

main(["train", *sys.argv[1:]])
