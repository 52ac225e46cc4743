import logging

import pytest
from click.testing import CliRunner

from prcite_bot.faces.cli import main


@pytest.fixture
def prcite(tmp_path, monkeypatch):
    monkeypatch.setenv("PRCITE_DATA", str(tmp_path / "data"))
    monkeypatch.setattr(logging.root, "handlers", [])  # the commands bind logging to the runner's stream
    return lambda *arguments, stdin=None: CliRunner().invoke(
        main, list(map(str, arguments)), input=stdin, catch_exceptions=False
    )
