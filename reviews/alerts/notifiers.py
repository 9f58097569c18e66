"""Builds an Apprise notifier for a destination and sends plain text through it.

Notifiers are built from the parts of the service's own URL. Apprise URLs are not accepted, because their
options can access other services and local files.
"""

import logging
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from django.utils.translation import gettext as _

from memories.encryption import require_decrypted
from memories.exceptions import DomainError
from reviews.models import Destination, DestinationService

EXAMPLE_ADDRESSES = {
    DestinationService.DINGTALK: "https://oapi.dingtalk.com/robot/send?access_token=…",
    DestinationService.FEISHU: "https://open.feishu.cn/open-apis/bot/v2/hook/…",
    DestinationService.WECOM: "https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=…",
    DestinationService.SLACK: "https://hooks.slack.com/services/…/…/…",
    DestinationService.MAIL: "smtps://bot@example.com@smtp.example.com:465",
    DestinationService.WEBHOOK: "https://example.com/hooks/hindsight",
}
SEND_TIMEOUT_SECONDS = 20
# In chat services, <at …>, <@all> and <!channel> would notify every member of a group.
_ANGLE_BRACKET_REPLACEMENTS = str.maketrans("<>", "‹›")


class DeliveryError(Exception):
    """A notification was not sent. The message contains none of the destination's credentials."""


def _match_address(pattern: str, address: str) -> tuple[str, ...]:
    """Return the groups of `pattern` in `address`. Raise ValueError unless the whole address matches."""
    if not (match := re.fullmatch(pattern, address, re.ASCII)):
        raise ValueError
    return match.groups()


def _parse_server_url(address: str, *schemes: str) -> SplitResult:
    """Split `address`. Raise ValueError unless it has one of `schemes`, a host and no whitespace."""
    url = urlsplit(address)
    if url.scheme not in schemes or not url.hostname or re.search(r"\s", address):
        raise ValueError
    return url


def _build_dingtalk_notifier(address: str, secret: str, _recipients: str) -> Any:
    """Return an Apprise notifier that signs with `secret`. Raise ValueError for a non-DingTalk `address`."""
    from apprise.plugins.dingtalk import NotifyDingTalk

    (token,) = _match_address(r"https://oapi\.dingtalk\.com/robot/send\?access_token=(\w+)", address)
    return NotifyDingTalk(token=token, secret=secret or None)


def _build_feishu_notifier(address: str, _secret: str, _recipients: str) -> Any:
    """Return an Apprise notifier. Raise ValueError unless `address` is a Feishu or Lark webhook URL."""
    from apprise.plugins.feishu import NotifyFeishu
    from apprise.plugins.lark import NotifyLark

    host, token = _match_address(
        r"https://open\.(feishu\.cn|larksuite\.com)/open-apis/bot/v2/hook/([\w-]+)/?", address
    )
    return (NotifyFeishu if host == "feishu.cn" else NotifyLark)(token=token)


def _build_wecom_notifier(address: str, _secret: str, _recipients: str) -> Any:
    """Return an Apprise notifier that splits long messages. Raise ValueError for a non-WeCom `address`."""
    from apprise.plugins.wecombot import NotifyWeComBot

    (key,) = _match_address(r"https://qyapi\.weixin\.qq\.com/cgi-bin/webhook/send\?key=([\w-]+)", address)
    return NotifyWeComBot(key=key, overflow="split")  # a digest can exceed WeCom's limit of 2,048 bytes


def _build_slack_notifier(address: str, _secret: str, _recipients: str) -> Any:
    """Return an Apprise notifier. Raise ValueError unless `address` is a Slack webhook URL."""
    from apprise.plugins.slack import NotifySlack

    token_a, token_b, token_c = _match_address(
        r"https://hooks\.slack\.com/services/(\w+)/(\w+)/(\w+)", address
    )
    return NotifySlack(
        token_a=token_a, token_b=token_b, token_c=token_c, include_image=False, include_footer=False
    )


def _build_email_notifier(address: str, secret: str, recipients: str) -> Any:
    """Return an SMTP notifier. The sender is the URL's username if it has an @, otherwise the first recipient."""
    from apprise.plugins.email import NotifyEmail

    url, targets = _parse_server_url(address, "smtp", "smtps"), recipients.split(", ")
    username = unquote(url.username or "")
    # A password requires TLS.
    secure_mode = "ssl" if url.scheme == "smtps" else "starttls" if secret else "insecure"
    return NotifyEmail(
        host=url.hostname,
        smtp_host=url.hostname,
        port=url.port,
        secure=secure_mode != "insecure",
        secure_mode=secure_mode,
        user=username if secret else None,
        password=secret or None,
        from_addr=username if "@" in username else targets[0],
        targets=targets,
        format="text",
    )


def _build_webhook_notifier(address: str, secret: str, _recipients: str) -> Any:
    """Return a notifier that posts JSON to `address`, with `secret`, if any, as the bearer token."""
    from apprise.plugins.custom_json import NotifyJSON

    url = _parse_server_url(address, "http", "https")
    return NotifyJSON(
        host=f"[{url.hostname}]" if ":" in str(url.hostname) else url.hostname,
        port=url.port,
        secure=url.scheme == "https",
        user=url.username and unquote(url.username),
        password=url.password and unquote(url.password),
        fullpath=url.path,
        params=dict(parse_qsl(url.query)),
        headers={"Authorization": f"Bearer {secret}"} if secret else None,
    )


_NOTIFIER_BUILDERS: dict[str, Callable[[str, str, str], Any]] = {
    DestinationService.DINGTALK: _build_dingtalk_notifier,
    DestinationService.FEISHU: _build_feishu_notifier,
    DestinationService.WECOM: _build_wecom_notifier,
    DestinationService.SLACK: _build_slack_notifier,
    DestinationService.MAIL: _build_email_notifier,
    DestinationService.WEBHOOK: _build_webhook_notifier,
}


def build_notifier(destination: Destination) -> Any:
    """Return the Apprise notifier for `destination`, with redirects disabled, without opening a connection.

    Raise DomainError if the address or secret cannot be decrypted or is not valid for the service.
    """
    from apprise.exception import AppriseException

    address, secret = require_decrypted(destination.address), require_decrypted(destination.secret)
    try:
        notifier = _NOTIFIER_BUILDERS[destination.service](address, secret, destination.recipients)
    except ValueError, TypeError, AppriseException:
        example = EXAMPLE_ADDRESSES[DestinationService(destination.service)]
        raise DomainError(
            _("Check the address and the secret. The address looks like %(example)s") % {"example": example}
        ) from None
    notifier.redirects = False
    return notifier


def send_notification(destination: Destination, title: str, body: str) -> None:
    """Send `title` and `body` to `destination`. Raise DeliveryError on failure or after `SEND_TIMEOUT_SECONDS`."""
    import apprise  # slow to import, and most processes never send a notification

    try:
        sender = apprise.Apprise(build_notifier(destination))
    except DomainError as error:
        raise DeliveryError(str(error)) from None
    if destination.service not in (DestinationService.MAIL, DestinationService.WEBHOOK):
        title, body = (
            title.translate(_ANGLE_BRACKET_REPLACEMENTS),
            body.translate(_ANGLE_BRACKET_REPLACEMENTS),
        )
    with sender.notify(
        body, title, body_format="text", timeout=SEND_TIMEOUT_SECONDS, log_level=logging.WARNING
    ) as result:
        if not result:
            message = next((entry.message for entry in result.logs()), "") or _(
                "The service did not answer in time."
            )
            raise DeliveryError(_redact_credentials(message, destination))


def _redact_credentials(message: str, destination: Destination) -> str:
    """Return `message` with the destination's secret and the password and tokens in its URL replaced by `…`."""
    url = urlsplit(destination.address)
    for token in (destination.secret, url.password, *re.findall(r"[\w-]{12,}", f"{url.path}?{url.query}")):
        message = message.replace(token, "…") if token else message
    return message
