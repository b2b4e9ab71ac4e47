"""`python -m lfbench_cli` is the `lfbench` command."""

from lfbench_cli.main import main

if __name__ == "__main__":
    main()
