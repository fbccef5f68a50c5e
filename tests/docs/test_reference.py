"""What the docs list is what the code has."""

import json
import re

import pytest
from pydantic import BaseModel

from bot import metrics
from bot.config import load_policy
from bot.config.policy import ANY_NAME, policy_keys
from bot.config.settings import VARIABLES
from schemas import policy, trackers
from schemas.settings import Settings
from tests.support.bots import ROOT
from tests.support.manual import PAGES, blocks, table_rows

CONFIGURATION = table_rows(ROOT / "docs/configuration.md")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def test_every_variable_is_listed_with_its_default():
    defaults = [f"`{field.default}`" if field.default else "" for field in Settings.model_fields.values()]
    listed = {name: default for name, default in CONFIGURATION.items() if name.isupper()}
    assert listed == dict(zip(VARIABLES, defaults, strict=True))


def test_every_policy_key_is_listed_with_its_default():
    keys = policy_keys()
    leaves = {".".join(key) for key in keys if not any(other[:-1] == key for other in keys)}
    leaves -= {"channels", "systems"}
    listed = {key.removesuffix(f".{ANY_NAME}"): text for key, text in CONFIGURATION.items() if "." in key}
    assert listed.keys() == leaves

    models = [each for each in (vars(policy) | vars(trackers)).values() if isinstance(each, type(BaseModel))]
    defaults = {name: field.default for model in models for name, field in model.model_fields.items()}
    for key, text in listed.items():
        assert not text or json.loads(text.strip("`")) == defaults[key.rpartition(".")[2]], key


def test_every_metric_is_listed():
    defined = {each.describe()[0].name for name, each in vars(metrics).items() if name.isupper()}
    assert {name.removesuffix("_total") for name in table_rows(ROOT / "docs/operations.md")} == defined


@each_page
def test_a_page_names_only_settings_that_exist(page):
    named = set(re.findall(r"\bGATEPOST_(?!TEST_)[A-Z_]*[A-Z]\b", page.read_text("utf-8")))
    assert named <= VARIABLES.keys()


@each_page
def test_a_pages_policies_are_valid(page, tmp_path):
    for example in blocks(page, "toml"):
        (tmp_path / "gatepost.toml").write_text(example, "utf-8")
        assert load_policy(tmp_path / "gatepost.toml").model_fields_set


@each_page
def test_a_pages_links_lead_somewhere(page):
    for target in re.findall(r'(?:\]\(|src=")(?!https?:|mailto:|#)([^)"#\s]+)', page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
