"""What the browser shows when the provider sends it back."""

from html import escape

from aiohttp import web

from agent.mail.oauth import MINUTES, Consent

_PAGE = """<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · Gatepost</title>
<style>
  :root {{ color-scheme: light dark; font: 17px/1.5 system-ui, sans-serif }}
  body {{ max-width: 32rem; margin: 12vh auto; padding: 0 1.25rem; overflow-wrap: anywhere }}
  h1 {{ font-size: 1.5rem }}
  code {{ display: block; padding: 1rem; border-radius: .5rem; background: #8882; text-align: center;
         font-size: 2rem; letter-spacing: .12em; user-select: all }}
</style>
<h1>{title}</h1>
{body}
</html>"""
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
}


def code_page(consent: Consent, asker_name: str) -> web.Response:
    return _page(
        200,
        "Enter this code in Slack",
        f"<code>{consent.code}</code>"
        f"<p>Paste it into Gatepost's sign-in form within {MINUTES} minutes. The Slack account of "
        f"<b>{escape(asker_name)}</b> can then read and send mail as <b>{escape(consent.address)}</b>."
        "<p><b>Never give this code to anyone.</b> If someone sent you the link, close this page: "
        "without the code, they get nothing.",
    )


def failure_page(reason: str) -> web.Response:
    return _page(
        400, "Not signed in", f"<p>{escape(reason)}<p>To try again, go back to Slack for a new link."
    )


def _page(status: int, title: str, body: str) -> web.Response:
    html = _PAGE.format(title=title, body=body)
    return web.Response(status=status, text=html, content_type="text/html", headers=_HEADERS)
