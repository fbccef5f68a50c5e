"""A TLS proxy before the sandbox's IMAP server, to watch the wire and to give it a provider's quirks."""

import asyncio
import ssl
from contextlib import asynccontextmanager, suppress

from bot.sandbox.mail.imap import server_context


class ImapProxy:
    def __init__(self, sandbox, login):
        self._sandbox, self._upstream = sandbox, login.imap
        self.commands = []
        self.bytes_down = 0
        self.hidden_words = []  # Taken out of the server's answers, such as b" MOVE".
        self.intercept = lambda line: None  # Gives what to answer in the server's place, such as b"NO Busy".

    async def serve(self, reader, writer):
        context = ssl.create_default_context(cafile=self._sandbox.ca_file)
        server = await asyncio.open_connection(
            self._upstream.host, self._upstream.port, ssl=context, limit=2**24
        )
        down = asyncio.create_task(self._down(server[0], writer))
        with suppress(OSError):
            while line := await reader.readline():
                while line.endswith(b"+}\r\n"):
                    line += await reader.readexactly(int(line[line.rindex(b"{") + 1 : -4]))
                    line += await reader.readline()
                self.commands.append(line)
                if answer := self.intercept(line):
                    writer.write(b"%s %s\r\n" % (line.split()[0], answer))
                else:
                    server[1].write(line)
        down.cancel()
        server[1].close()
        writer.close()

    async def _down(self, reader, writer):
        with suppress(OSError):
            while line := await reader.readline():
                self.bytes_down += len(line)
                for word in self.hidden_words:
                    line = line.replace(word, b"")
                writer.write(line)


@asynccontextmanager
async def imap_proxy(sandbox, login):
    """The proxy, whose `login` goes through it."""
    proxy = ImapProxy(sandbox, login)
    context = server_context(sandbox.ca_file.with_name("mail-server.pem"))
    async with await asyncio.start_server(proxy.serve, "127.0.0.1", 0, ssl=context) as server:
        imap = login.imap.model_copy(update={"port": server.sockets[0].getsockname()[1]})
        proxy.login = login.model_copy(update={"imap": imap})
        yield proxy
