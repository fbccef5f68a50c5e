"""The mail agent's targets, through Slack, against `gatepost run` in a process of its own.

python -m tests.bench.mail_agent [click] [storage] [crowd] [large] [mailboxes]
"""

import asyncio
import json
import os
import statistics
import sys
import tempfile
import time
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from bot.sandbox.mail import MailSandbox
from bot.sandbox.slack import LocalSlack
from tests.support import postgres
from tests.support.bots import Bot
from tests.support.dovecot import Dovecot
from tests.support.mail_office import COFFEE, Desk
from tests.support.mail_servers import ON_DOVECOT, raw_mail
from tests.support.model_server import ModelServer, calls


@asynccontextmanager
async def workplace(people=1):
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        mail = stack.enter_context(MailSandbox(folder / "mail", Dovecot() if ON_DOVECOT else None))
        slack = await stack.enter_async_context(LocalSlack(deadline=60))
        model = await stack.enter_async_context(ModelServer())
        env = slack.env() | model.env() | mail.env()
        if postgres.SERVER:
            env["GATEPOST_DATABASE_URL"] = stack.enter_context(postgres.fresh_database())
        desks = [
            Desk(slack, model, mail, f"Person{n} Test", f"p{n}@example.com", tz="UTC") for n in range(people)
        ]
        bot = await Bot(slack, folder, env).spawn()
        stack.push_async_callback(bot.stop)
        for start in range(0, people, 25):
            await asyncio.gather(*(desk.sign_in() for desk in desks[start : start + 25]))
        yield bot, desks
        lines = bot.log_file.read_text().splitlines()
        print(f"  errors in the log: {sum('error' in line for line in lines)}")


def spread(seconds):
    ordered = sorted(1000 * each for each in seconds)
    return f"median {statistics.median(ordered):.0f} ms, worst {ordered[-1]:.0f} ms, n={len(ordered)}"


async def timed(work):
    start = time.perf_counter()
    result = await work
    return time.perf_counter() - start, result


def megabytes(bot):
    return sum(path.stat().st_size for path in bot.data_dir.rglob("*") if path.is_file()) / 1e6


def peak_memory(bot):
    status = Path(f"/proc/{bot.process.pid}/status").read_text()
    return f"peak memory {int(status.partition('VmHWM:')[2].split()[0]) / 1024:.0f} MB"


async def click():
    async with workplace() as (_, (ada,)):
        ada.deliver(*(raw_mail(f"Mail {n}") for n in range(20)))
        accepted, times = [], {"Send to SMTP acceptance": [], "/mail": [], "Read": [], "form to card": []}
        ada.server.faults.on_accept = lambda _mail: accepted.append(time.perf_counter())
        for _ in range(30):
            seconds, listing = await timed(ada.command("/mail", button="Read"))
            times["/mail"].append(seconds)
            times["Read"].append((await timed(ada.click(listing, "Read")))[0])
            seconds, card = await timed(ada.compose())
            times["form to card"].append(seconds)
            await asyncio.sleep(0.1)
            start = time.perf_counter()
            await ada.send(card)
            times["Send to SMTP acceptance"].append(accepted[-1] - start)
        for name, seconds in times.items():
            print(f"{name}: {spread(seconds)}")


async def storage():
    async with workplace() as (bot, (ada,)):
        ada.deliver(*(raw_mail(f"Mail {n}", os.urandom(4000).hex(" ", 3)) for n in range(10)))
        seconds = []
        for turn in range(200):
            steps = [("check_inbox", {}), ("read_mail", {"id": str(turn % 10 + 1)})]
            seconds.append((await timed(ada.say(f"read mail {turn}", *steps)))[0])
        running = megabytes(bot)
        await bot.stop()
        prompt = max(len(json.dumps(request["messages"])) for request in ada.model.requests)
        print(f"200 turns of listing and reading: {spread(seconds)}; longest prompt {prompt:,} characters")
        print(f"  data directory: {running:.2f} MB while running, {megabytes(bot):.2f} MB after stopping")


async def crowd():
    def agent(request):
        last = request["messages"][-1]
        if last["role"] == "user":
            return calls(("check_inbox", {}), ("send_email", COFFEE))
        return "Done."

    async def write_and_send(desk):
        await desk.send(await desk.after(desk.person.post(desk.dm, "write to Jane"), button="Send"))

    async with workplace(50) as (_, desks):
        desks[0].model.always["chat"], desks[0].model.delay = agent, 0.5
        seconds, _ = await timed(asyncio.gather(*map(write_and_send, desks)))
        senders = [mail.sender for mail in desks[0].server.received]
        print(f"50 people ask, get a card and send, all at once (model at 500 ms): {seconds:.1f} s")
        print(f"  {len(senders)} mails from {len(set(senders))} people")


async def large():
    async with workplace() as (bot, (ada,)):
        files = [("big.bin", os.urandom(25 * 2**20))]
        await asyncio.to_thread(lambda: ada.deliver(raw_mail("Big", files=files)))
        listed, listing = await timed(ada.command("/mail", "Big"))
        read, mail = await timed(ada.click(listing, "Read"))
        await ada.person.click(mail, "Forward")
        drafted, card = await timed(ada.after(ada.person.submit(to="kim@example.org"), button="Send"))
        sent, _ = await timed(ada.send(card))
        print(f"25 MB: list {listed:.2f} s, read {read:.2f} s, card {drafted:.2f} s, send {sent:.2f} s")
        print(f"  {peak_memory(bot)}")


async def mailboxes():
    async with workplace(500) as (bot, desks):
        for desk in desks:
            await asyncio.to_thread(desk.deliver, *(raw_mail(f"Mail {n}", "Free?") for n in range(5)))
        listings = [(await timed(desk.command("/mail", button="Read")))[0] for desk in desks[::25]]
        print(f"/mail among 500 mailboxes: {spread(listings)}")
        due = (time.time() + 120) // 60 * 60
        at = time.strftime("%H:%M", time.gmtime(due))
        for start in range(0, len(desks), 25):
            await asyncio.gather(
                *(d.command(f"/mail digest {at}", "each day") for d in desks[start : start + 25])
            )
        assert time.time() < due, "The machine is too busy: the digests were not all planned in time."
        await asyncio.sleep(due - time.time())
        await desks[0].slack.until(lambda: all("Archive" in desk.heard[-1].buttons for desk in desks), 600)
        print(f"500 digests due in one minute: the last came after {time.time() - due:.0f} s")
        print(f"  {peak_memory(bot)}")


BENCHES = {bench.__name__: bench for bench in (click, storage, crowd, large, mailboxes)}

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHES:
        asyncio.run(BENCHES[name]())
