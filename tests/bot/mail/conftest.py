from tests.support.mail_office import ada, desk
from tests.support.mail_servers import mail_server

__all__ = ["ada", "desk", "mail_server"]
