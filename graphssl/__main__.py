import sys

from graphssl.cli import run

sys.exit(run())
