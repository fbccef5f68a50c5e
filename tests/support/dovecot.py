"""A private Dovecot on loopback, standing where pymap stands in the mail sandbox."""

import asyncio
import grp
import imaplib
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from pathlib import Path

from aiohttp import web

CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
default_internal_user = {internal.pw_name}
default_internal_group = {group}
default_login_user = {login_user}
first_valid_uid = 1
mail_location = maildir:~/Maildir
mail_fsync = never
ssl = required
ssl_cert = <{certificate}
ssl_key = <{certificate}
auth_mechanisms = plain login xoauth2
auth_failure_delay = 0
auth_username_chars =
mail_max_userip_connections = 50
default_process_limit = 300
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {root}/oauth2.conf
}}
passdb {{
  driver = passwd-file
  mechanisms = plain login
  args = {root}/users/%u
}}
passdb {{
  driver = static
  mechanisms = plain login
  args = password={operator_password}
}}
userdb {{
  driver = static
  args = allow_all_users=yes uid={internal.pw_uid} gid={internal.pw_gid} home={root}/home/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {starttls}
  }}
  inet_listener imaps {{
    port = {implicit}
  }}
}}
"""
OAUTH2 = """
introspection_mode = post
introspection_url = http://127.0.0.1:{port}/
username_attribute = email
active_attribute = active
active_value = true
"""


class Dovecot:
    program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")

    def start(self, loop, users, certificate):
        self.users = users
        # Not under pytest's directory, which Dovecot's own users may not enter.
        self.root = Path(tempfile.mkdtemp(prefix="dovecot-"))
        self.root.chmod(0o755)
        as_root = os.geteuid() == 0
        self.owner = pwd.getpwnam("dovecot") if as_root else pwd.getpwuid(os.geteuid())
        for name in ("users", "home"):
            (self.root / name).mkdir()
            os.chown(self.root / name, self.owner.pw_uid, self.owner.pw_gid)
        (self.root / "oauth2.conf").write_text(OAUTH2.format(port=loop.listen(self._serve_introspection())))
        with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as two:
            self.port, starttls = one.getsockname()[1], two.getsockname()[1]
        self.config = self.root / "dovecot.conf"
        self.config.write_text(
            CONFIG.format(
                root=self.root,
                internal=self.owner,
                group=grp.getgrgid(self.owner.pw_gid).gr_name,
                login_user="dovenull" if as_root else self.owner.pw_name,
                certificate=certificate,
                operator_password=users.operator_password,
                implicit=self.port,
                starttls=starttls,
            )
        )
        self.context = ssl.create_default_context(cafile=certificate.with_name("mail-ca.pem"))
        self.process = subprocess.Popen([self.program, "-F", "-c", self.config])
        self._until(lambda imap: imap.noop())
        return self.port, starttls

    async def _serve_introspection(self):
        async def introspect(request):
            owner = self.users.token_owner((await request.post())["token"])
            return web.json_response({"active": bool(owner), "email": owner or "nobody"})

        return await asyncio.get_running_loop().create_server(web.Server(introspect), "127.0.0.1", 0)

    def _until(self, works):
        deadline = time.monotonic() + 60
        while True:
            assert self.process.poll() is None, "Dovecot has exited"
            try:
                with imaplib.IMAP4_SSL("127.0.0.1", self.port, ssl_context=self.context, timeout=30) as imap:
                    return works(imap)
            except (OSError, imaplib.IMAP4.error):
                assert time.monotonic() < deadline, (self.root / "log").read_text()
                time.sleep(0.05)

    def _doveadm(self, *args):
        command = ["doveadm", "-c", self.config, *args]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def maildir(self, address):
        return self.root / "home" / address / "Maildir"

    def password_changed(self, address):
        password, file = self.users.passwords[address], self.root / "users" / address
        existed = file.exists()
        file.write_text(f"{address}:{{PLAIN.HEX}}{password.encode().hex()}\n")
        if existed:  # Dovecot notices a change by the file's time, in whole seconds, and once a second.
            os.utime(file, (0, time.time_ns() % 10**9))
            self._until(lambda imap: imap.authenticate("PLAIN", lambda _: f"\0{address}\0{password}"))

    def connections(self, address):
        return len(self._doveadm("who", "-1", address).stdout.splitlines()[1:])

    def disconnect(self, address):
        while self.connections(address):
            self._doveadm("kick", address)

    def change_uidvalidity(self, address):
        status = self._doveadm("mailbox", "status", "-u", address, "uidvalidity", "INBOX").stdout
        following = str(int(status.rpartition("=")[2]) + 1)
        self._doveadm(
            "mailbox", "update", "-u", address, "--uid-validity", following, "INBOX"
        ).check_returncode()

    def stop(self):
        self.process.terminate()
        self.process.wait()
        shutil.rmtree(self.root, ignore_errors=True)
