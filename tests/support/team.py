"""A small team in one channel, and the words in which the triage tests speak of cards."""

CLEAR = "Invoice export returns a 500 error when I click Export CSV on the billing page, since this morning"
OTHER = "The mobile app crashes on launch on Android 15 after the 4.2 update, with a NullPointerException"
THIRD = "Password reset emails show the wrong company logo in the footer for trial accounts"
VAGUE = "something about the platform feels slower than usual, not sure where"
OUTAGE = "Production checkout is down for all customers, every request returns 503"
NOT_ENOUGH = {"actionable": False, "missing_info": ["system", "time"], "reason": "It names no place."}


class Team:
    def __init__(self, slack):
        self.slack = slack
        self.ada, self.ben, self.cy = map(slack.add_person, ("Ada Park", "Ben Osei", "Cy Lund"))
        self.bugs = slack.add_channel("bugs", members=[self.ada, self.ben, self.cy])

    async def card(self, report, saying=""):
        """The report's card, once it says this."""
        return await self.slack.until(lambda: saying in cards(report)[0].content and cards(report)[0])

    async def report(self, text=CLEAR, *, by=None, where=None, saying="", **how):
        """Post it, and wait for its card."""
        message = await (by or self.ada).post(where or self.bugs, text, **how)
        return message, await self.card(message, saying)

    async def whispered(self, person, saying):
        return await self.slack.until(lambda: [m for m in person.ephemerals if saying in m.content][-1])

    async def ask(self, person, command):
        """The answer to a slash command."""
        before = len(person.ephemerals)
        await person.command(self.bugs, command)
        return await self.slack.until(lambda: person.ephemerals[before])

    async def let_everything_expire(self, bot):
        bot.env["GATEPOST_RETENTION_DAYS"] = "0.000001"
        await bot.restart()

        async def erased():
            return "Nothing is open" in (await self.ask(self.ada, "/triage list")).content

        await self.slack.until(erased)


def answers(report):
    return [reply for reply in report.replies if reply.from_bot]


def cards(report):
    return [reply for reply in answers(report) if reply.buttons]


def notices(report):
    return [reply for reply in answers(report) if not reply.buttons]


def read_by(request):
    """What a stage's model call was given of the report."""
    return request["messages"][-1]["content"]
