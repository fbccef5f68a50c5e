import os
import subprocess
import sys

from agent.triage.local import LocalModel
from schemas.settings import Settings

FIRST_USE = """
import sys
from agent.triage.local import LocalModel
from schemas.policy import Policy
from schemas.settings import Settings
model = LocalModel.load(Settings())
print(model.screen(model.read("prod is down")), "scipy" in sys.modules)
"""


def start(cache):
    env = os.environ | {"GATEPOST_CACHE_DIR": str(cache), "GATEPOST_EMBEDDING_MODEL": "none"}
    return subprocess.Popen([sys.executable, "-c", FIRST_USE], env=env, stdout=subprocess.PIPE, text=True)


def test_two_first_uses_share_a_cache_that_heals_when_damaged(tmp_path):
    old, recent, foreign = (tmp_path / name for name in ("a" * 24 + ".npz", "b" * 24 + ".lock", "mine.txt"))
    for path in (old, recent, foreign):
        path.touch()
    for path in (old, foreign):
        os.utime(path, (0, 0))
    for process in [start(tmp_path), start(tmp_path)]:
        assert process.communicate()[0].endswith("urgent False\n")
    assert "fitting" not in start(tmp_path).communicate()[0]
    assert [path.exists() for path in (old, recent, foreign)] == [False, True, True]
    [cached] = tmp_path.glob("*.npz")
    cached.write_bytes(cached.read_bytes()[:5000])
    assert start(tmp_path).communicate()[0].endswith("urgent False\n")
    assert cached.stat().st_size > 5000


def test_it_serves_with_no_cache_and_a_folder_that_holds_no_model(tmp_path, capfd):
    (tmp_path / "file").touch()
    settings = Settings(cache_dir=tmp_path / "file" / "cache", embedding_model=str(tmp_path))
    model = LocalModel.load(settings)
    assert model.screen(model.read("支付全挂了")) == "urgent"
    assert "n-grams alone serve" in "".join(capfd.readouterr())
