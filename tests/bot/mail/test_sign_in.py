"""Signing in and out, and where the secret and the mail may not go."""

import json

import sqlalchemy as sa

from agent.store.checkpoints import reencrypt_checkpoints
from agent.store.opening import open_database
from tests.support.bots import free_port, settings_from
from tests.support.mail_office import Desk
from tests.support.mail_servers import ME, PASSWORD, raw_mail


def everything_stored(bot):
    database = open_database(settings_from(bot.env))
    tables = sa.MetaData()
    if database.is_postgres:
        for schema in (None, "dbos"):
            tables.reflect(database.engine, schema=schema)
    with database.engine.connect() as connection:
        rows = [connection.execute(table.select()).all() for table in tables.tables.values()]
    database.close()
    return bot.stored_bytes() + repr([tuple(row) for table in rows for row in table]).encode()


async def test_a_failure_names_its_cause_and_the_form_remembers_all_but_the_password(bot, desk, mail_server):
    await bot.start()
    await desk.person.command(desk.dm, "/mail login")
    assert any("apppasswords" in link.url for link in desk.person.modal.links)
    assert "address" in await desk.person.submit(address="nonsense", password="x")
    await desk.person.close_modal()
    await desk.submit_sign_in("does not know this provider", imap="", smtp="")
    await desk.submit_sign_in("refused the connection", smtp=f"127.0.0.1:{free_port()}")
    failed = await desk.submit_sign_in("Sign-in failed", password="wrong-password")
    assert "password" in failed.content
    await desk.person.click(failed, "Sign in")
    assert desk.person.modal.values == {
        "address": ME,
        "password": None,
        "imap": mail_server.imap,
        "smtp": mail_server.smtp,
    }
    await desk.person.close_modal()
    await desk.submit_sign_in("Signed in", imap=mail_server.imap_starttls, smtp=mail_server.smtp_starttls)
    await bot.stop()


async def test_private_hosts_and_unknown_certificates_are_refused(bot, desk):
    hosts = bot.env.pop("GATEPOST_MAIL_HOSTS")
    del bot.env["GATEPOST_MAIL_CA_FILE"]
    await bot.start()
    await desk.submit_sign_in("GATEPOST_MAIL_HOSTS")
    bot.env["GATEPOST_MAIL_HOSTS"] = hosts
    await bot.restart()
    await desk.submit_sign_in("certificate")


async def test_repeated_failures_are_slowed_even_across_a_logout(bot, desk):
    await bot.start()
    for _ in range(5):
        await desk.submit_sign_in("Sign-in failed", password="wrong-password")
    await desk.command("/mail logout", "Signed out")
    await desk.submit_sign_in("Too many failed attempts")


async def test_no_secret_and_no_mail_is_in_any_file_table_log_or_unasked_model_request(
    bot, desk, slack, model
):
    desk.deliver(raw_mail("subject-canary", f"body-canary, and my own password: {PASSWORD}"))
    bot.env["GATEPOST_LOG_LEVEL"] = "debug"
    await bot.spawn()
    warning = await desk.after(desk.person.post(desk.dm, f"{ME}, {PASSWORD}"), "delete that message")
    assert (warning.buttons, model.requests) == (["Sign in"], [])
    await desk.person.command(desk.dm, f"/mail {ME} {PASSWORD}")
    await desk.submit_sign_in("Sign-in failed", password=f"{PASSWORD}-typo")
    await desk.sign_in()
    await desk.after(desk.person.post(desk.dm, f"why does {PASSWORD} not work"), "delete that message")
    read = [("check_inbox", {}), ("read_mail", {"id": "1"})]
    await desk.draft(
        "message-canary",
        *read,
        to=["to-canary@example.org"],
        body="draft-canary",
        files={"name-canary": b"file-canary"},
    )
    bot.kill()
    await bot.stop()

    assert b"canary" not in everything_stored(bot) + bot.log_file.read_bytes()
    assert "body-canary" in json.dumps(model.requests)
    assert PASSWORD not in json.dumps(model.requests) + repr([call.arguments for call in slack.calls])
    assert all(path.stat().st_mode & 0o077 == 0 for path in bot.data_dir.glob("*.db*"))


async def test_logout_voids_drafts_and_erases_the_secret_and_the_conversations(ada, bot, model, mail_server):
    card = await ada.draft("remember the walrus", files={"a.txt": b"a"})
    screen = card.snapshot()
    await ada.command("/mail digest 09:00", "each day")
    await ada.command("/mail logout", "Signed out")
    await bot.settle()
    assert ("Cancelled" in card.content, card.buttons) == (True, [])
    with bot.services.database.engine.connect() as connection:
        for table in ("accounts", "drafts", "attachments", "conversations", "digests"):
            assert connection.scalar(sa.text(f"SELECT count(*) FROM mail_{table}")) == 0
        assert connection.scalar(sa.text("SELECT count(*) FROM notes WHERE key LIKE 'mail:%'")) == 0
    async with ada.checkpoints(bot) as saver:
        assert [each async for each in saver.alist(None)] == []

    await ada.sign_in()
    await ada.person.click(screen, "Send")
    await bot.settle()
    assert mail_server.received == []
    assert "walrus" not in json.dumps(model.requests[-1])


async def test_a_revoked_password_signs_out_and_voids_waiting_drafts(ada, bot, mail_server):
    clicked, other = await ada.compose(), await ada.compose(subject="Other")
    mail_server.revoke(ME)
    await ada.click(clicked, "Send", "You have been signed out", "Sign in")
    for card in (clicked, other):
        await ada.shows(card, "Cancelled")
    await ada.command("/mail", "not signed in", "Sign in")
    assert mail_server.received == []


async def test_signing_in_to_another_mailbox_leaves_nothing_of_the_first(ada, model, mail_server):
    card = await ada.draft("remember the walrus")
    mail_server.add_user("other@example.com", PASSWORD)
    ada.address = "other@example.com"
    await ada.sign_in()
    await ada.shows(card, "Cancelled")
    await ada.say("hello")
    assert "walrus" not in json.dumps(model.requests[-1])


async def test_mail_appears_only_in_its_owners_dm(ada, bot, slack, model, mail_server):
    ada.deliver(raw_mail("For Ada alone"))
    ben = await Desk(slack, model, mail_server, "Ben Osei", "ben@example.com").sign_in()
    channel = slack.add_channel("general", members=[ada.person, ben.person])
    await ada.after(ada.person.command(channel, "/mail"), "For Ada alone")
    await ben.command("/mail search alone", "no mail found")
    await ben.say("read it", ("read_mail", {"id": "1"}))
    assert ben.tool_result.startswith("Error")
    assert channel.messages == []
    assert not any("For Ada" in each.content for each in ada.person.ephemerals + ben.heard)


async def test_people_from_outside_get_no_mail_agent(bot, desk, slack, model, mail_server):
    await bot.start()
    invitation = await desk.say("hi")
    eve, asked = (
        Desk(slack, model, mail_server, "Eve Stone", "eve@example.com", external=True),
        len(model.requests),
    )
    await eve.after(eve.person.post(eve.dm, "check my mail"), "only for members")
    await eve.person.click(invitation, "Sign in")
    assert (eve.person.modal.values, len(model.requests)) == ({}, asked)


async def test_old_conversations_are_forgotten_but_a_waiting_draft_is_not(ada, bot, slack, model):
    card = await ada.draft("remember the walrus")
    bot.env["GATEPOST_CONVERSATION_DAYS"] = "0.000000001"
    await bot.restart()
    count = sa.text("SELECT count(*) FROM mail_conversations")
    await slack.until(lambda: _is_zero(bot, count))
    await ada.say("hello")
    assert "walrus" not in json.dumps(model.requests[-1])
    await ada.send(card)


async def _is_zero(bot, count):
    return await bot.services.database.run(lambda connection: connection.scalar(count), write=False) == 0


async def test_reencrypted_checkpoints_open_with_the_new_key_alone(bot, desk):
    old, new = "old-key-" * 3, "new-key-" * 3
    bot.env["GATEPOST_SECRET_KEY"] = old
    await bot.start()
    await (await desk.sign_in()).draft("remember the walrus")
    await bot.stop()
    database = open_database(settings_from(bot.env | {"GATEPOST_SECRET_KEY": f"{new},{old}"}))
    assert reencrypt_checkpoints(database, bot.data_dir) > 0
    database.close()
    async with desk.checkpoints(bot, key=new) as saver:
        found = [each async for each in saver.alist(None)]
    assert len(found) == 2
    assert "walrus" in repr(found)


async def test_a_password_edited_into_a_message_gets_the_warning(ada):
    message = await ada.person.post(ada.dm, "hello")
    await ada.after(ada.person.edit(message, "me@example.com, hunter2x"), "password")
    assert "hunter2x" not in str(ada.model.requests)
