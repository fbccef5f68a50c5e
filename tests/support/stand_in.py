"""What the trackers' and the pager's stand-ins share: a server, a token, and faults to inject."""

import json
from collections import deque

from aiohttp import web


def answer(body, status=200, headers=None):
    return web.json_response(body, status=status, headers=headers)


class StandIn:
    token = "stand-in-token-0123456789abcdefg"

    def __init__(self):
        self.issues, self.violations, self.requests = [], [], []
        self._faults = {"create": deque(), "read": deque()}

    async def __aenter__(self):
        @web.middleware
        async def guard(request, handler):
            self.requests.append((request.method, request.path))
            if refusal := self.unauthorized(request.headers.get("Authorization")):
                return refusal
            return await self._with_faults(request, handler)

        app = web.Application(middlewares=[guard], client_max_size=512 * 1024)
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def env(self):
        return {"GATEPOST_TRACKER_TOKEN": self.token}

    def policy_toml(self):
        return "[tracker]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in self.policy().items())

    def fail(self, how, *, after=None, times=1, on="create", retry_after=0):
        """`how` is "drop", "garble" or a status. With `after` (a drop's default) it takes effect first."""
        after = how in ("drop", "garble") if after is None else after
        self._faults[on].extend([(how, after, retry_after)] * times)

    async def _with_faults(self, request, handler):
        faults = self._faults["create" if await self.creates(request) else "read"]
        if not faults:
            return await handler(request)
        how, after, retry_after = faults.popleft()
        if after:
            await handler(request)
        if how == "drop":
            request.transport.abort()
        if how == 429:
            return self.throttled(retry_after)
        return web.Response(text="<html>Sorry</html>", status=how if isinstance(how, int) else 200)

    async def creates(self, request):
        return request.method == "POST"

    def throttled(self, seconds):
        return answer({"message": "Too many requests"}, 429, {"Retry-After": str(seconds)})

    def broken(self, **rules):
        """The names of the rules that do not hold."""
        names = [name for name, holds in rules.items() if not holds]
        self.violations += names
        return names
