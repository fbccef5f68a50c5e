"""Sign in with Google or Microsoft, from the button to a sent mail."""

import re

import aiohttp
import pytest

from agent.errors import GatepostError
from tests.support.mail_office import JANE, Desk
from tests.support.mail_servers import raw_mail
from tests.support.oauth_server import CLIENT_SECRET


@pytest.fixture
async def desk(desk, bot, oauth_server, mail_server):
    bot.env |= oauth_server.env("google", mail_server) | oauth_server.env("microsoft", mail_server)
    bot.without_model().env["GATEPOST_PUBLIC_URL"] = f"{bot.url}/"
    desk.deliver(raw_mail("Coffee?"))
    yield desk
    await bot.stop()


async def ask_for_link(desk, provider="Google"):
    await desk.person.command(desk.dm, "/mail login")
    await desk.person.click(desk.person.modal, f"Sign in with {provider}")
    return desk.person.modal.links[0].url


async def browse(url):
    async with aiohttp.ClientSession() as browser, browser.get(url) as page:
        return await page.text()


def code_on(page):
    return re.search("<code>(.*)</code>", page)[1]


async def sign_in(desk, provider="Google"):
    code = code_on(await browse(await ask_for_link(desk, provider)))
    await desk.after(desk.person.submit(code=code), "Coffee?")
    return code


async def is_signed_out(desk):
    return "not signed in" in (await desk.command("/mail")).content


@pytest.mark.parametrize("provider", ["Google", pytest.param("Microsoft", marks=pytest.mark.dovecot)])
async def test_a_sign_in_carries_on_the_waiting_request_and_sends(bot, desk, provider):
    await bot.start()
    prompt = await desk.command("/mail search coffee")
    assert prompt.buttons == ["Sign in", "Sign in with Google", "Sign in with Microsoft"]
    await desk.person.click(prompt, f"Sign in with {provider}")
    url = desk.person.modal.links[0].url
    await desk.person.click(desk.person.modal, f"Open {provider}")
    typed = code_on(await browse(url)).lower().replace("-", " ")
    await desk.after(desk.person.submit(code=typed), "Coffee?")
    assert (await desk.send(await desk.compose())).recipients == [JANE]


async def test_a_forwarded_link_attaches_nothing_to_anyone(bot, desk, slack, model, mail_server):
    await bot.start()
    asker = Desk(slack, model, mail_server, "Mal <b>", "mal@example.com")
    page = await browse(await ask_for_link(asker))  # In the browser of Ada, who consents.
    assert "Mal &lt;b&gt;" in page
    assert "code" in await asker.person.submit(code="AAAA-AAAA")
    await ask_for_link(desk)
    assert "code" in await desk.person.submit(code=code_on(page))
    await bot.settle()
    assert asker.heard == []
    assert await is_signed_out(asker)
    assert await is_signed_out(desk)


async def test_a_link_and_its_code_work_once(bot, desk):
    await bot.start()
    url = await ask_for_link(desk)
    code = code_on(await browse(url))
    assert "used already" in await browse(url)
    await desk.after(desk.person.submit(code=code), "Coffee?")
    await bot.settle()
    await ask_for_link(desk)
    assert "code" in await desk.person.submit(code=code)


async def test_an_old_link_or_code_is_refused_and_a_new_link_works(bot, desk, monkeypatch):
    await bot.start()
    fresh = await ask_for_link(desk)
    with monkeypatch.context() as patch:
        patch.setattr("agent.mail.oauth.MINUTES", 0)
        assert "code" in await desk.person.submit(code=code_on(await browse(fresh)))
        assert "minutes old" in await browse(await ask_for_link(desk))
    await desk.person.click(desk.person.modal, "New link")
    code = code_on(await browse(desk.person.modal.links[0].url))
    await desk.after(desk.person.submit(code=code), "Signed in as")


async def test_the_browser_names_why_a_sign_in_failed(bot, desk, oauth_server):
    await bot.start()
    callback = f"{bot.url}/oauth/callback"
    assert "used already" in await browse(callback)
    for error, told in (("access_denied", "not allowed"), ("call-555-0100", "did not finish")):
        state = re.search("state=[^&]+", await ask_for_link(desk))[0]
        page = await browse(f"{callback}?{state}&error={error}")
        assert told in page
        assert error not in page
    oauth_server.user = "no-mailbox@example.com"
    assert "rejected the sign-in" in await browse(await ask_for_link(desk))
    assert await is_signed_out(desk)


async def test_a_voided_token_is_renewed_and_the_mail_goes_once(bot, desk, oauth_server, mail_server):
    await bot.start()
    await sign_in(desk)
    for renewals in (1, 2):
        card = await desk.compose()
        await bot.settle()
        oauth_server.expire_access_tokens()
        await desk.send(card)
        assert (oauth_server.refreshes, len(mail_server.received)) == (renewals, renewals)


async def test_an_outage_signs_nobody_out_but_revoked_consent_does(bot, desk, oauth_server, mail_server):
    oauth_server.lifetime = 60  # So short that every use renews it.
    await bot.start()
    await sign_in(desk)
    oauth_server.outage = (503, "down")
    await desk.command("/mail", "Try again later")
    oauth_server.outage = None
    card = await desk.compose()
    await bot.settle()

    oauth_server.revoke_consent()
    told = await desk.command("/mail", "no longer gives Gatepost access", "Sign in with Google")
    await desk.slack.until(lambda: "Send" not in card.buttons)
    await desk.person.click(told, "Sign in with Google")
    code = code_on(await browse(desk.person.modal.links[0].url))
    await desk.after(desk.person.submit(code=code), "Coffee?")
    assert mail_server.received == []


async def test_a_sign_in_survives_a_crash_and_leaves_no_token_in_clear(bot, desk, model, oauth_server):
    oauth_server.lifetime = 60
    bot.env |= model.env() | {"GATEPOST_LOG_LEVEL": "debug"}
    await bot.spawn()
    url = await ask_for_link(desk)
    bot.kill()
    await bot.restart()
    code = code_on(await browse(url))
    model.script("chat", "Hello.")
    await desk.after(desk.person.submit(code=code), "Hello.")
    await desk.say("anything new?", ("check_inbox", {}))
    assert desk.tool_result[0]["subject"] == "Coffee?"
    await bot.stop()

    seen = bot.stored_bytes() + bot.log_file.read_bytes() + repr(model.requests).encode()
    assert oauth_server.refreshes
    for secret in (*oauth_server.issued, CLIENT_SECRET, code, re.search("state=([^&]+)", url)[1]):
        assert secret.encode() not in seen
    assert not any(token in desk.slack.dump() for token in oauth_server.issued)


@pytest.mark.parametrize("missing", ["GATEPOST_PUBLIC_URL", "GATEPOST_GOOGLE_CLIENT_SECRET"])
async def test_half_a_setup_is_refused_at_the_start(bot, desk, missing):
    del bot.env[missing]
    with pytest.raises(GatepostError, match=missing):
        await bot.start()
