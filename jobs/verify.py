"""Verify a file on a Ray cluster. Takes the arguments of `precofact verify`.

ray job submit --working-dir . -- python jobs/verify.py INPUT -o OUT
"""

import sys

from precofact.cli import main

main(["verify", "--ray", *sys.argv[1:]])
