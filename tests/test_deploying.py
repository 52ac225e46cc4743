"""The deployment files, each through its own validator where that is installed."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
import yaml

from prcite_bot.service.metrics import Metrics, serving_http
from prcite_bot.settings import Address, variable_names
from tests.builders import ROOT, write
from tests.stand_in import free_port

UNIT = (ROOT / "config" / "prcite.service").read_text("utf-8")


def validate(*command, **variables):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def test_the_unit_is_valid_and_hardened(tmp_path):
    unit = write(tmp_path, "prcite.service", UNIT.replace("/opt/prcite/bin/prcite", sys.executable))
    assert "prcite.service" not in validate("systemd-analyze", "verify", unit).stderr
    if "--offline" in validate("systemd-analyze", "--help").stdout:
        validate("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)


def test_restarts_stay_under_discords_daily_logins():
    assert 24 * 3600 / int(re.search(r"^RestartSec=(\d+)$", UNIT, re.M)[1]) < 1000


def test_the_compose_file_is_valid():
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if shutil.which(compose[0]) and subprocess.run([*compose, "version"], capture_output=True).returncode:
        pytest.skip("Docker has no compose")
    result = validate(*compose, "-f", ROOT / "config" / "compose.yaml", "config", DISCORD_TOKEN="x", DUMPS="/srv")
    assert "source: /srv" in result.stdout


def test_compose_passes_on_every_setting():
    given = yaml.safe_load((ROOT / "config" / "compose.yaml").read_text("utf-8"))["services"]["prcite"]["environment"]
    fixed = {name for name in variable_names() if not given[name].startswith(f"${{{name}:")}
    assert fixed == {"PRCITE_DATA", "PRCITE_CACHE", "PRCITE_DUMPS", "PRCITE_HTTP"}


def test_the_package_make_and_the_docs_agree_on_the_python_versions():
    required = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["requires-python"]
    first, beyond = map(int, re.fullmatch(r">=3\.(\d+),<3\.(\d+)", required).groups())
    for name in ("Makefile", "docs/running.md"):
        assert f"Python 3.{first} to 3.{beyond - 1}" in (ROOT / name).read_text("utf-8")


def test_the_dockerfile_is_valid():
    assert validate("hadolint", ROOT / "Dockerfile").stdout == ""


@pytest.mark.parametrize(("trouble", "status"), [(None, 0), ("not connected to Discord", 1)])
async def test_the_images_health_check_follows_healthz(trouble, status):
    written = re.search(r"^HEALTHCHECK .*? CMD (\[.*?\])$", (ROOT / "Dockerfile").read_text("utf-8"), re.S | re.M)[1]
    _, *arguments = json.loads(written.replace("\\\n", ""))
    async with serving_http(Address("127.0.0.1", port := free_port()), Metrics(), lambda: trouble):
        check = await asyncio.create_subprocess_exec(sys.executable, *arguments, env={"PRCITE_HTTP": f"0.0.0.0:{port}"})
        assert await check.wait() == status


def test_the_image_has_git_for_reading_clones():
    installed = re.search(r"^RUN micromamba install (.*)", (ROOT / "Dockerfile").read_text("utf-8"), re.M)[1]
    assert "git" in installed.split()
