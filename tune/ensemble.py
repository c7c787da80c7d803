"""Search for an ensemble on a Ray cluster. Takes the arguments of `precofact tune ensemble`.

ray job submit --working-dir . -- python tune/ensemble.py --gold FILE ...
"""

import sys

from precofact.cli import main

main(["tune", "ensemble", *sys.argv[1:]])
