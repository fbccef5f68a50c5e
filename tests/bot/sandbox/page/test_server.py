"""The page's server answers its own page, and tells each person only what they may see."""

import aiohttp
import pytest

from agent.errors import GatepostError
from bot.sandbox.page import serving


@pytest.fixture
async def http(url):
    async with aiohttp.ClientSession(url) as session:
        yield session


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "null"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "http://other.example", "Host": "other.example"},
    ],
)
async def test_no_other_origin_can_act_or_watch(http, ada, bugs, headers):
    post = {"do": "say", "channel": bugs.id, "text": "hello"}
    assert (await http.post(f"/as/{ada.id}/act", json=post, headers=headers)).status == 403
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await http.ws_connect(f"/as/{ada.id}/live", headers=headers)
    assert bugs.messages == []


@pytest.mark.parametrize("path", ["/", "/setup", "/static/app.js"])
async def test_pages_carry_a_content_policy_and_refuse_another_host_name(http, path):
    answer = await http.get(path)
    assert answer.status == 200
    assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
    assert (await http.get(path, headers={"Host": "other.example"})).status == 403


async def test_a_person_cannot_see_or_touch_what_is_anothers(http, url, client, ada, ben, bugs):
    await client.chat_postMessage(channel=ada.id, text="for Ada")
    await client.chat_postEphemeral(channel=bugs.id, user=ada.id, text="for Ada")
    for person, sightings in ((ada, 2), (ben, 0)):
        async with http.ws_connect(f"/as/{person.id}/live", origin=url) as live:
            assert (await live.receive_str()).count("for Ada") == sightings
    hers = await ada.post(bugs, "mine")
    for request in (
        {"do": "delete", "channel": bugs.id, "ts": hers.ts},
        {"do": "say", "channel": ada.dm.id, "text": "hi"},
    ):
        assert (await http.post(f"/as/{ben.id}/act", json=request, headers={"Origin": url})).status == 400
    assert not hers.deleted


async def test_a_taken_port_is_named_with_its_remedy(slack, url):
    with pytest.raises(GatepostError, match="--port"):
        async with serving(slack, [], {}, int(url.rpartition(":")[2])):
            pass
