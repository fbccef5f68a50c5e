from tests.support.mail_office import ada, desk
from tests.support.mail_servers import mail_server
from tests.support.oauth_server import oauth_server

__all__ = ["ada", "desk", "mail_server", "oauth_server"]
