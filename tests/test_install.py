"""Gatepost as people install it, run outside the checkout."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from uv import find_uv_bin

from tests.support.bots import ROOT
from tests.support.commands import gatepost, start
from tests.support.team import CLEAR, Team

PACKAGES = ("agent", "bot", "schemas")
PINS = ROOT / "constraints.txt"


def call(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def source(tmp_path):
    """A repository with only what the Dockerfile is given."""
    folder = tmp_path / "source"
    folder.mkdir()
    for line in (ROOT / ".dockerignore").read_text().splitlines():
        if line.startswith("!") and (name := line[1:]) in PACKAGES:
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        elif line.startswith("!"):
            shutil.copy(ROOT / name, folder)
    call("git", "init", cwd=folder)
    call("git", "add", ".", cwd=folder)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    call("git", *author, "commit", "-m", "Copy", cwd=folder)
    return folder


def wheel_by_uv(source, venv):
    call(find_uv_bin(), "build", cwd=source)
    (wheel,) = source.glob("dist/*.whl")
    files = {str(p.relative_to(source)) for n in PACKAGES for p in (source / n).rglob("*") if p.is_file()}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == files
    call(find_uv_bin(), "venv", "--python", sys.executable, venv, cwd=source)
    call(find_uv_bin(), "pip", "install", "--python", venv, "-c", PINS, wheel, cwd=source)


def git_url_by_pip(source, venv):
    call(sys.executable, "-m", "venv", venv, cwd=source)
    call(venv / "bin/pip", "install", "--no-compile", "-c", PINS, f"git+{source.as_uri()}", cwd=source)


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("install", [wheel_by_uv, git_url_by_pip])
async def test_installed_it_runs_demo_triage_and_run(install, source, slack, bot, tmp_path):
    install(source, tmp_path / "venv")
    shutil.rmtree(source)
    command = [tmp_path / "venv/bin/gatepost"]
    options = {"command": command, "cwd": tmp_path, "env": {"PYTHONPATH": ""}}

    assert "Invoice export" in (await gatepost("demo", **options)).stdout
    assert '"classified"' in (await gatepost("triage", "--json", CLEAR, **options)).stdout
    on_postgres = options | {
        "env": options["env"] | {"GATEPOST_DATABASE_URL": f"postgresql:///x?host={tmp_path}"}
    }
    assert '".[postgres]"' in (await gatepost("run", **on_postgres)).stderr
    bot.env.pop("GATEPOST_DATABASE_URL", None)
    bot.env |= options["env"]
    team = Team(slack)
    await bot.spawn([*command, "run"])
    await team.report(saying="P2")


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = [*project["dependencies"], *(r for rs in project["optional-dependencies"].values() for r in rs)]
    pins = {pin.name: next(iter(pin.specifier)) for pin in map(Requirement, PINS.read_text().splitlines())}
    assert {pin.operator for pin in pins.values()} == {"=="}
    for need in map(Requirement, wanted):
        if need.name != "gatepost":
            pin = pins.get(canonicalize_name(need.name))
            assert pin and pin.version in need.specifier, f"Run `make constraints` for {need}."


def test_everything_that_is_imported_gets_installed():
    """Another package, left over in a developer's environment, would hide the gap."""
    pinned = {Requirement(line).name for line in PINS.read_text().splitlines()}
    owners = packages_distributions()
    imported = {
        name.partition(".")[0]
        for name in grimp.build_graph(*PACKAGES, include_external_packages=True, cache_dir=None).modules
    }
    outside = imported - {*PACKAGES, *sys.stdlib_module_names}
    assert {
        name for name in outside if not pinned & set(map(canonicalize_name, owners.get(name, [])))
    } == set()


async def test_the_images_health_check_passes_only_while_the_bot_is_up(bot, tmp_path):
    _python, *arguments = json.loads(re.search(r"(?m)^ +CMD (.*)", (ROOT / "Dockerfile").read_text())[1])

    async def exit_status():
        process = await start(*arguments, command=[sys.executable], cwd=tmp_path, env=bot.env)
        return await process.wait()

    assert await exit_status() == 1
    await bot.start()
    assert await exit_status() == 0
