"""Times the mail transport against Dovecot on loopback: python -m tests.bench.mail_transport"""

import asyncio
import os
import random
import statistics
import tempfile
import time
import tracemalloc
from pathlib import Path

from agent.mail.transport import MailTransport, compose
from bot.sandbox.mail import MailSandbox
from schemas.mail import SearchQuery
from tests.support.dovecot import Dovecot
from tests.support.mail_servers import ME, PASSWORD, raw_mail

MESSAGES = 50_000
RUNS = 9


def fill(dovecot):
    """Straight into the maildir, which is far quicker than APPEND."""
    headers = {"From": "Person NUMBER <pNUMBER@example.org>", "Message_ID": "<NUMBER@example.org>"}
    template = raw_mail(
        "Report NUMBER", "Figures for the week, as promised.\n" * 40 + "ticket-NUMBER.", **headers
    )
    for number in range(MESSAGES):
        source = template.replace(b"NUMBER", b"%d" % number)
        file = dovecot.maildir(ME) / "cur" / f"{10**9 + number}.bench,S={len(source)},W={len(source)}:2,S"
        file.write_bytes(source)
        os.chown(file, dovecot.owner.pw_uid, dovecot.owner.pw_gid)


async def timed(name, action, runs=RUNS):
    """The first run is apart: it may log in, or make Dovecot read files that it then keeps in its index."""
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        result = await action()
        times.append((time.perf_counter() - start) * 1000)
        assert result, name
    print(f"{name:<52}{statistics.median(times[1:]):>9.1f} ms   (first: {times[0]:.0f} ms)", flush=True)
    return result


async def measure(sandbox, transport):
    login = sandbox.add_user(ME, PASSWORD)
    box = transport.mailbox(login)
    fill(sandbox.imap_server)
    with sandbox.client(ME) as client:
        assert client.select_folder("INBOX")[b"EXISTS"] == MESSAGES
    content = random.Random(0).randbytes(25 * 2**20)
    sandbox.deliver(ME, raw_mail("Large", "The video.", files=[("video.bin", content)]))

    async def newest_on_a_new_connection():
        await transport.forget(login)
        return await box.newest(20)

    async def send(files=()):
        draft = compose.new(ME, to=[ME], body="Tuesday suits me.", attachments=files)
        return (await transport.send(login, draft)).status == "sent"

    print(f"{MESSAGES:,} messages; medians")
    newest = await timed("newest 20", lambda: box.newest(20))
    await timed("newest 20, logging in first", newest_on_a_new_connection)
    searches = {
        "a common word": SearchQuery(words="figures"),
        "a sender, one old match": SearchQuery(sender="p17@example.org"),
        "a body word, one old match": SearchQuery(words="ticket-17."),
    }
    for name, query in searches.items():
        await timed(f"search: {name}", lambda query=query: box.search(query), runs=3)
    await timed("thread of a mail", lambda: box.thread(newest[5].ref), runs=3)
    large = next(mail.ref for mail in newest if mail.subject == "Large")
    await timed("read a mail with 25 MB attached", lambda: box.read(large))
    files = await timed("fetch its attachment, to forward", lambda: box.attachments(large), runs=3)
    await timed("send: connect, TLS, log in, acceptance (aiosmtpd)", send)
    await timed("send it on, with its 25 MB", lambda: send(files), runs=1)
    for name, action in (("read", box.read), ("fetch its attachment", box.attachments)):
        tracemalloc.start()
        await action(large)
        print(f"{'peak memory: ' + name:<52}{tracemalloc.get_traced_memory()[1] / 2**20:>9.1f} MB")
        tracemalloc.stop()


async def main():
    with tempfile.TemporaryDirectory() as directory, MailSandbox(Path(directory), Dovecot()) as sandbox:
        transport = MailTransport(sandbox.hosts, sandbox.ca_file)
        try:
            await measure(sandbox, transport)
        finally:
            await transport.aclose()


if __name__ == "__main__":
    asyncio.run(main())
