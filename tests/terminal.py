"""A shell in the working folder. It runs `lfbench` in this process, which saves a second of imports a command."""

import os
import re
import subprocess
import sys
from contextlib import redirect_stdout
from io import BytesIO, TextIOWrapper
from unittest.mock import patch

import pytest
from typer.main import get_command

from lfbench_cli.main import app, main

_LFBENCH = re.compile(r"lfbench .*|(?P<variable>\w+)=\$\((?P<inner>lfbench .*)\)")


def in_process(*arguments):
    """The exit status of the `lfbench` command."""
    with (
        patch.object(sys, "argv", ["lfbench", *map(str, arguments)]),
        patch.dict(os.environ),
        pytest.raises(SystemExit) as ending,
    ):
        main()
    return ending.value.code


def enter(statement):
    """Run one statement, which must succeed, and return what it prints. Variables that it sets go to `os.environ`."""
    if statement.startswith("export "):
        os.environ.update(word.split("=", 1) for word in _words(statement)[1:])
        return ""
    if not (match := _LFBENCH.fullmatch(statement)):
        return _bash(statement)
    with redirect_stdout(TextIOWrapper(BytesIO(), "utf-8", write_through=True)) as stream:
        status = in_process(*_words(match["inner"] or statement)[1:])
    assert status == 0, statement
    printed = stream.buffer.getvalue().decode()
    if match["variable"]:
        os.environ[match["variable"]] = printed.strip()
    return printed


def parse(arguments):
    """Take `arguments` through the command's parser, which raises on any that it does not know. Nothing is run."""
    command = get_command(app)
    while hasattr(command, "commands"):
        name, *arguments = arguments
        command = command.commands[name]
    command.make_context("lfbench", arguments)


def _words(statement):
    return _bash(f"printf '%s\\0' {statement}").split("\0")[:-1]


def _bash(script):
    return subprocess.run(["bash", "-euc", script], stdout=subprocess.PIPE, text=True, check=True, timeout=120).stdout
