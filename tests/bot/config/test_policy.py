import pytest

from bot.config import load_policy
from bot.config.reading import ConfigError
from schemas.policy import Policy


def test_no_file_is_the_default_policy(tmp_path):
    assert load_policy(tmp_path / "gatepost.toml") == Policy()


def test_the_file_works_as_windows_saves_it(tmp_path):
    path = tmp_path / "gatepost.toml"
    path.write_text('[systems.billing]\naliases = ["支付"]\n', "utf-8-sig", newline="\r\n")
    assert load_policy(path).systems["billing"].aliases == ["支付"]


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[escalations]", "escalations is not a setting. Did you mean escalation?"),
        ('[escalation]\non_call = "U1"', "escalation.on_call is not a setting. Did you mean oncall?"),
        ('[systems.pay]\nAlias = ["a"]', "systems.pay.Alias is not a setting. Did you mean aliases?"),
        ('oncall = "U1"', "oncall is not a setting. It belongs under [escalation]."),
        ('model = "small"', "Set GATEPOST_MODEL in .env instead."),
        ("[timers]\nzzz = 1", "The settings there are nudge_hours, remind_hours."),
        (
            '[tracker]\nkind = "github"\nrepo = "a/b"',
            "tracker.repo is not a setting. Did you mean repository?",
        ),
        ('[tracker]\nkind = "gitlab"', 'tracker needs kind = "github", "jira" or "linear".'),
        ('[tracker]\nkind = "linear"', "tracker.team is missing."),
        ('[escalation]\noncall = "@ada"', "escalation.oncall should be a member id"),
        ('[channels.bugs]\nmode = "every"', "channels.bugs.mode should be 'all', 'mention' or 'trial'."),
        ('[channels.bugs]\nmode = "trial"', "needs trial_channel"),
        ('channels = ["bugs"]', "channels should be a table"),
        ('[systems.pay]\naliases = "card"', "systems.pay.aliases should be a list"),
        ('[priorities]\nP4 = "never"', "priorities.P4 should be 'P0', 'P1', 'P2' or 'P3'."),
        ("[escalation]\noncall = “U1”", "is not valid TOML: Invalid value (at line 2, column 10)."),
    ],
)
def test_a_mistake_is_named_with_its_remedy(tmp_path, toml, message):
    path = tmp_path / "gatepost.toml"
    path.write_text(toml, "utf-8")
    with pytest.raises(ConfigError) as raised:
        load_policy(path)
    assert message in str(raised.value)
    assert str(path) in str(raised.value)
