import asyncio
import socket

import pytest
from pydantic import SecretStr

from agent.mail.transport import compose, pool
from agent.mail.transport.errors import LoginRejected
from tests.support.mail_servers import ME, eventually, raw_mail


async def test_a_connection_is_kept_and_replaced_when_it_dies(box, deliver, mail_server):
    for _ in range(3):
        await box.newest()
    await eventually(lambda: mail_server.imap_server.connections(ME) == 1)
    mail_server.imap_server.disconnect(ME)
    deliver(raw_mail())
    assert len(await box.newest()) == 1


async def test_idle_and_forgotten_connections_are_closed(make_transport, login, mail_server):
    await make_transport(idle_seconds=0.05).mailbox(login).newest()
    await eventually(lambda: mail_server.imap_server.connections(ME) == 0)
    patient = make_transport(idle_seconds=3600)
    await patient.mailbox(login).newest()
    assert mail_server.imap_server.connections(ME)
    await patient.forget(login)
    await eventually(lambda: mail_server.imap_server.connections(ME) == 0)


async def test_a_kept_connection_is_not_lent_to_a_wrong_password(box, transport, login):
    await box.newest()
    with pytest.raises(LoginRejected):
        await transport.mailbox(login.model_copy(update={"secret": SecretStr("guess")})).newest()


async def test_fifty_people_at_once_each_see_their_own_mail(transport, mail_server):
    addresses = [f"p{number}@example.com" for number in range(50)]
    logins = [mail_server.add_user(address, f"pw-{address}", folders=()) for address in addresses]
    for address in addresses:
        mail_server.deliver(address, raw_mail(body=address))

    async def body(login):
        box = transport.mailbox(login)
        return (await box.read((await box.newest())[0].ref)).body

    assert await asyncio.gather(*map(body, logins + logins[:1] * 20)) == addresses + addresses[:1] * 20
    await eventually(
        lambda: mail_server.imap_server.connections(addresses[0]) <= pool.CONNECTIONS_PER_ACCOUNT
    )


async def test_a_silent_server_holds_up_nobody_else(transport, login, box):
    with socket.create_server(("127.0.0.1", 0), backlog=200) as silent:
        imap = login.imap.model_copy(update={"port": silent.getsockname()[1]})
        slow = [login.model_copy(update={"imap": imap, "address": f"s{n}@example.com"}) for n in range(10)]
        stuck = [asyncio.create_task(transport.mailbox(one).newest()) for one in slow * 10]
        await asyncio.sleep(0)
        assert await box.newest() == []
        assert (await transport.send(login, compose.new(ME, to=[ME]))).status == "sent"
        assert await asyncio.to_thread(str, 1) == "1"
        assert not any(task.done() for task in stuck)
        for task in stuck:
            task.cancel()
        await asyncio.gather(*stuck, return_exceptions=True)
