"""`python -m pybridge` is the `pybridge` command."""

from pybridge.cli.main import main

main()
