import pytest
from pydantic import ValidationError

from schemas.policy import Policy
from schemas.trackers import Filed

GITHUB = {"kind": "github", "repository": "acme/shop"}
JIRA = {"kind": "jira", "site": "acme.atlassian.net", "project": "OPS", "email": "a@acme.example"}


def test_settings_are_taken_as_people_paste_them():
    pasted = GITHUB | {"repository": "https://github.com/acme/shop.git"}
    assert Policy(tracker=pasted) == Policy(tracker=GITHUB)
    pasted = JIRA | {"site": "https://acme.atlassian.net/jira/your-work/", "project": "ops"}
    assert Policy(tracker=pasted) == Policy(tracker=JIRA)


@pytest.mark.parametrize(
    ("tracker", "message"),
    [
        ({"kind": "trello"}, "'github', 'jira', 'linear'"),
        (GITHUB | {"repository": "shop"}, "owner/name"),
        (GITHUB | {"repository": "acme/.."}, "owner/name"),
        (GITHUB | {"api_url": "http://git.acme.example"}, "unencrypted"),
        (GITHUB | {"team": "ENG"}, "Extra inputs"),
        (JIRA | {"site": "https://a:b@acme.example"}, "no login"),
        (JIRA | {"project": "Ops Team"}, "project key"),
    ],
)
def test_a_bad_setting_says_what_was_expected(tracker, message):
    with pytest.raises(ValidationError, match=message):
        Policy(tracker=tracker)


@pytest.mark.parametrize("url", ["javascript:alert(1)", "https://a.example|x> <!channel", "/issues/1"])
def test_a_filed_ticket_links_only_to_the_web(url):
    with pytest.raises(ValidationError, match="http or https"):
        Filed(key="#1", url=url)
