"""Search for a recipe on a Ray cluster. Takes the arguments of `precofact tune sweep`.

ray job submit --working-dir . -- python tune/sweep.py --recipe R ...
"""

import sys

from precofact.cli import main

main(["tune", "sweep", *sys.argv[1:]])
