import datetime as dt

import pytest
from pydantic import SecretStr

from agent.mail.transport import compose
from agent.mail.transport.errors import BadServer, ConsentRevoked, LoginRejected, MailUnavailable
from tests.support.mail_servers import ME


@pytest.mark.parametrize("_imap", ["default", pytest.param("dovecot", marks=pytest.mark.dovecot)])
@pytest.mark.parametrize(("provider", "claim"), [("google", "email"), ("microsoft", "preferred_username")])
async def test_a_token_reads_and_sends_until_it_expires(
    oauth_server, mail_server, login, transport, provider, claim, _imap
):
    oauth_server.address_claim = claim
    mail_server.users.token_owner = oauth_server.token_owner
    address, tokens = await oauth_server.sign_in(oauth_server.client(provider))
    servers = {"imap": mail_server.imap, "smtp": mail_server.smtp_starttls, "method": "oauth"}
    by_token = await transport.sign_in(address, tokens.access_token, **servers)
    draft = compose.new(address, to=["a@example.org"])
    assert (address, (await transport.send(by_token, draft)).status) == (ME, "sent")

    mail_server.add_user("other@example.com", "pw")
    with pytest.raises(LoginRejected):
        await transport.sign_in("other@example.com", tokens.access_token, **servers)

    oauth_server.expire_access_tokens()
    assert (await transport.send(by_token, draft)).login_rejected
    with pytest.raises(LoginRejected):
        await transport.mailbox(by_token).newest()
    fresh = await oauth_server.client(provider).refresh(tokens)
    assert await transport.mailbox(by_token.model_copy(update={"secret": fresh.access_token})).newest() == []


async def test_a_code_works_once_and_only_with_its_verifier(oauth_server):
    client = oauth_server.client()
    code, verifier = oauth_server.code_for(client)
    with pytest.raises(LoginRejected):
        await client.exchange(code, client.authorization("other")[1])
    _, tokens = await client.exchange(code, verifier)
    assert tokens.expires_at > dt.datetime.now(dt.UTC) + dt.timedelta(minutes=50)
    with pytest.raises(LoginRejected, match="used already"):
        await client.exchange(code, verifier)


async def test_a_rotated_refresh_token_replaces_the_old(oauth_server):
    client = oauth_server.client("microsoft")
    _, first = await oauth_server.sign_in(client)
    second = await client.refresh(first)
    assert (await client.refresh(second)).refresh_token not in (first.refresh_token, second.refresh_token)
    with pytest.raises(ConsentRevoked):
        await client.refresh(first)


async def test_a_refresh_token_that_is_not_rotated_is_kept(oauth_server):
    oauth_server.rotates = False
    _, first = await oauth_server.sign_in(oauth_server.client())
    second = await oauth_server.client().refresh(first)
    assert second.refresh_token == first.refresh_token
    assert second.access_token != first.access_token


async def test_only_revoked_consent_signs_a_person_out(oauth_server):
    client = oauth_server.client()
    _, tokens = await oauth_server.sign_in(client)
    for outage in [(503, "down"), (200, "<html>"), (200, "{}"), (200, "[]"), (429, '{"error": "slow_down"}')]:
        oauth_server.outage = outage
        with pytest.raises(MailUnavailable):
            await client.refresh(tokens)
    oauth_server.outage = None
    with pytest.raises(BadServer, match="GATEPOST_GOOGLE_CLIENT_ID"):
        await oauth_server.client(secret="expired").refresh(tokens)
    with pytest.raises(ConsentRevoked):
        await client.refresh(tokens.model_copy(update={"refresh_token": SecretStr("unknown")}))
    oauth_server.revoke_consent()
    with pytest.raises(ConsentRevoked, match="Sign in again"):
        await client.refresh(tokens)


async def test_a_sign_in_without_mail_or_an_address_is_explained(oauth_server):
    oauth_server.withheld_scopes = {"https://mail.google.com/"}
    with pytest.raises(LoginRejected, match="not granted"):
        await oauth_server.sign_in(oauth_server.client())
    oauth_server.withheld_scopes = {"openid"}
    with pytest.raises(BadServer, match="which address"):
        await oauth_server.sign_in(oauth_server.client())
