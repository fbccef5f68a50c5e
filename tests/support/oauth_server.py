"""An OAuth provider on loopback, built on oauthlib: it shares no code with the client under test.

It insists on PKCE, takes each code once, and voids a refresh token when it gives the next.
"""

import base64
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
from oauthlib.oauth2 import OAuth2Error, RequestValidator, WebApplicationServer
from pydantic import SecretStr

from agent.mail.transport.oauth import OAuthClient

CLIENT_ID, CLIENT_SECRET = "gatepost-test", "client-secret-canary"


class OAuthServer(RequestValidator):
    def __init__(self):
        self.user = "me@example.com"  # Who is signed in to the provider in the "browser".
        self.address_claim = "email"
        self.withheld_scopes = set()
        self.lifetime = 3600
        self.rotates = True
        self.outage = None  # (status, body) that the token endpoint answers instead.
        self.refreshes = 0
        self.issued = []  # Every token, for tests that look for leaks.
        self.codes, self.access_tokens, self.refresh_tokens = {}, {}, {}
        self._lock = threading.Lock()
        self._endpoints = WebApplicationServer(self, token_expires_in=lambda _request: self.lifetime)
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def env(self, provider, mail_server):
        """Settings that point one provider here, and its mail at a sandbox that takes our tokens."""
        mail_server.users.token_owner = self.token_owner
        values = {
            "CLIENT_ID": CLIENT_ID,
            "CLIENT_SECRET": CLIENT_SECRET,
            "AUTHORIZE_URL": f"{self.url}/authorize",
            "TOKEN_URL": f"{self.url}/token",
            "IMAP": mail_server.imap,
            "SMTP": mail_server.smtp_starttls,
        }
        return {f"GATEPOST_{provider.upper()}_{name}": value for name, value in values.items()}

    def client(self, provider="google", secret=CLIENT_SECRET):
        urls = f"{self.url}/authorize", f"{self.url}/token", f"{self.url}/callback"
        return OAuthClient(provider, CLIENT_ID, SecretStr(secret), *urls)

    def consent(self, url):
        """The user allows access. Gives the address that their browser is sent back to."""
        asked = dict(parse_qsl(urlsplit(url).query))["scope"].split()
        scopes = [scope for scope in asked if scope not in self.withheld_scopes]
        return self._endpoints.create_authorization_response(url, scopes=scopes)[0]["Location"]

    def code_for(self, client):
        url, verifier = client.authorization("the-state")
        return dict(parse_qsl(urlsplit(self.consent(url)).query))["code"], verifier

    async def sign_in(self, client):
        return await client.exchange(*self.code_for(client))

    def token_owner(self, token):
        user, expires = self.access_tokens.get(token, (None, 0))
        return user if time.time() < expires else None

    def expire_access_tokens(self):
        self.access_tokens.clear()

    def revoke_consent(self):
        self.access_tokens.clear()
        self.refresh_tokens.clear()

    def token_response(self, body, headers):
        if self.outage:
            return self.outage
        with self._lock:
            _, answer, status = self._endpoints.create_token_response(self.url, "POST", body, headers)
        return status, answer

    # What follows is oauthlib's storage interface.

    def _yes(self, *_args, **_kwargs):
        return True

    validate_redirect_uri = validate_response_type = validate_scopes = validate_grant_type = _yes
    is_pkce_required = _yes

    def validate_client_id(self, client_id, request):
        request.client = SimpleNamespace(client_id=client_id)
        return client_id == CLIENT_ID

    def authenticate_client(self, request):
        return self.validate_client_id(request.client_id, request) and request.client_secret == CLIENT_SECRET

    def save_authorization_code(self, client_id, code, request):
        request.user = self.user
        self.codes[code["code"]] = request

    def validate_code(self, client_id, code, client, request):
        if asked := self.codes.get(code):
            request.user, request.scopes = asked.user, asked.scopes
        return bool(asked)

    def confirm_redirect_uri(self, client_id, code, redirect_uri, client, request):
        return redirect_uri == self.codes[code].redirect_uri

    def get_code_challenge(self, code, request):
        return self.codes[code].code_challenge

    def get_code_challenge_method(self, code, request):
        return "S256"

    def invalidate_authorization_code(self, client_id, code, request):
        del self.codes[code]

    def validate_refresh_token(self, refresh_token, client, request):
        if known := self.refresh_tokens.get(refresh_token):
            request.user = known[0]
        return bool(known)

    def get_original_scopes(self, refresh_token, request):
        return self.refresh_tokens[refresh_token][1]

    def save_bearer_token(self, token, request):
        self.issued += [token["access_token"], token["refresh_token"]]
        self.access_tokens[token["access_token"]] = request.user, time.time() + token["expires_in"]
        if request.grant_type == "refresh_token":
            self.refreshes += 1
            if not self.rotates:
                del token["refresh_token"]
                return
            del self.refresh_tokens[request.refresh_token]
        self.refresh_tokens[token["refresh_token"]] = request.user, request.scopes
        if "openid" in request.scopes:
            claims = json.dumps({"iss": self.url, "aud": CLIENT_ID, self.address_claim: request.user})
            token["id_token"] = f"e30.{base64.urlsafe_b64encode(claims.encode()).decode().rstrip('=')}."


def _handler(server):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            try:
                self._answer(302, "", Location=server.consent(server.url + self.path))
            except OAuth2Error as error:
                self._answer(400, error.json)

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            self._answer(*server.token_response(body, dict(self.headers)))

        def _answer(self, status, body, **headers):
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    return Handler


@pytest.fixture
def oauth_server(monkeypatch):
    monkeypatch.setenv("OAUTHLIB_INSECURE_TRANSPORT", "1")
    with OAuthServer() as server:
        yield server
