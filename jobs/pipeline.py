"""Run the whole pipeline on a Ray cluster. Takes the arguments of `precofact run`.

ray job submit --working-dir . -- python jobs/pipeline.py --recipe R ...
"""

import sys

from precofact.cli import main

main(["run", *sys.argv[1:]])
