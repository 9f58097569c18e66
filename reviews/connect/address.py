"""Checks whether Dify is likely to be able to reach this server's URL."""

import ipaddress
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

_PRIVATE_DOMAIN_SUFFIXES = (".internal", ".local", ".lan", ".home.arpa")


def get_reachability_warnings(server_url: str) -> list[str]:
    """Return a message for each reason why Dify may fail to call `server_url`. Makes no DNS lookup or request.

    The reasons are a loopback or private host, and HTTPS on a port other than 443.
    """
    url = urlsplit(server_url)
    host = url.hostname or ""
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        ip = None
    warnings = []
    if host == "localhost" or (ip and (ip.is_loopback or ip.is_unspecified)):
        warnings.append(
            _(
                "Inside Docker, this address is Dify's own container, and Dify Cloud cannot reach it. "
                "Start this server with --host 0.0.0.0 and enter its network address here."
            )
        )
    elif not ip.is_global if ip else "." not in host or host.endswith(_PRIVATE_DOMAIN_SUFFIXES):
        setting = f"SSRF_PROXY_ALLOW_PRIVATE_{'IPS' if ip else 'DOMAINS'}={host}"
        message = _(
            "Dify refuses private addresses. In a self-hosted Dify, add %(setting)s to docker/.env and restart it. "
            "Dify Cloud needs a public address."
        )
        warnings.append(message % {"setting": setting})
    if url.scheme == "https" and url.port not in (None, 443):
        warnings.append(_("Dify's proxy allows HTTPS only on port 443."))
    return warnings
