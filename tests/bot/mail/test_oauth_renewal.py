import asyncio

import pytest

from agent.mail.accounts import Accounts
from agent.mail.transport import MailTransport
from agent.store.accounts import AccountStore
from agent.store.locks import Locks
from schemas.account import Account
from tests.support.mail_servers import ME, PASSWORD


@pytest.fixture
async def replicas(database, mail_server, oauth_server):
    """Two on Postgres, where they share nothing but the database. SQLite has one."""

    async def never(*_):
        raise AssertionError("signed out")

    locks = [Locks(database) for _ in range(1 + database.is_postgres)]
    transports = [MailTransport(mail_server.hosts, mail_server.ca_file) for _ in locks]
    made = [Accounts(AccountStore(database), *own, never) for own in zip(transports, locks, strict=True)]
    for accounts in made:
        accounts.oauth_clients["google"] = oauth_server.client()
    yield made
    for transport, held in zip(transports, locks, strict=True):
        await transport.aclose()
        held.close()


async def test_jobs_that_meet_one_expired_token_spend_its_refresh_token_once(
    replicas, mail_server, oauth_server
):
    mail_server.users.token_owner = oauth_server.token_owner
    _, tokens = await oauth_server.sign_in(oauth_server.client())
    account = Account.of(mail_server.add_user(ME, PASSWORD)).with_tokens("google", tokens)
    await replicas[0].store.put("U1", account)
    oauth_server.expire_access_tokens()

    found = await asyncio.gather(*(each.use("U1", lambda box: box.newest()) for each in replicas * 4))

    assert found == [[]] * len(found)
    assert oauth_server.refreshes == 1
    stored = (await replicas[0].store.get("U1")).grant.refresh_token.get_secret_value()
    assert list(oauth_server.refresh_tokens) == [stored]
