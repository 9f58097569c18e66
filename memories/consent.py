"""Consent rules. A user's data is stored and served only while their consent is granted."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from memories.db.prepared import select_instances
from memories.exceptions import ConsentError
from memories.models import Bot, Consent, ConsentEvent, DropReason, EndUser, Erasure, Run, Serving
from memories.retention import drop_transcripts

ALLOW_REVIEW_ACTOR = "allow_review"  # `ConsentEvent.actor` when a turn or an import grants consent


def make_consent_error(reason: str) -> ConsentError:
    """Return a ConsentError whose code is `reason`, a `DropReason` value."""
    messages: dict[str, str] = {
        DropReason.NO_CONSENT: _("This user has not allowed review. Grant it with allow_review=true."),
        DropReason.WITHDRAWN: _(
            "This user withdrew consent. Only PUT /users/{user_id}/consent or an operator can restore it."
        ),
        DropReason.ERASED: _("This user was erased. Data dated at or before the erasure is rejected."),
    }
    return ConsentError(messages[reason], code=str(reason))


def is_older_than_erasure(
    user: EndUser | None, occurred_at: datetime | None, *, is_imported: bool = False
) -> bool:
    """Return whether data dated `occurred_at` must be refused because `user` was erased at or after that time.

    Undated data counts as older if `is_imported`, and as current otherwise. `user` is None for shared data.
    """
    if user is None or user.erased_at is None:
        return False
    return occurred_at <= user.erased_at if occurred_at else is_imported


def require_newer_than_erasure(user: EndUser | None, occurred_at: datetime | None) -> None:
    """Raise ConsentError with code `erased` if `occurred_at` is at or before the erasure of `user`."""
    if is_older_than_erasure(user, occurred_at):
        raise make_consent_error(DropReason.ERASED)


def find_user(bot: Bot, user_id: str) -> EndUser | None:
    """Return the user of `bot` whose external id is `user_id`, or None."""
    return next(iter(select_instances(EndUser, "bot_id = %s AND external_id = %s", bot.pk, user_id)), None)


def require_consent(bot: Bot, user_id: str, allow_review: bool | None = None) -> EndUser:
    """Lock and return the user with external id `user_id`. Raise ConsentError unless consent is granted.

    `allow_review=True` grants consent as in `resolve_consent`; False always raises.
    """
    user_or_reason = resolve_consent(bot, {user_id: bool(allow_review)})[user_id]
    if isinstance(user_or_reason, DropReason):
        raise make_consent_error(user_or_reason)
    if allow_review is False:
        raise make_consent_error(DropReason.NO_CONSENT)
    return user_or_reason


def resolve_consent(bot: Bot, grants: Mapping[str, bool]) -> dict[str, EndUser | DropReason]:
    """Map each external user id in `grants` to the consenting user, or to the reason to drop their data.

    A true value in `grants` creates the user if necessary and grants consent, unless it was withdrawn or the
    user was erased. The user rows are locked, so a withdrawal or an erasure waits for this transaction.
    """
    users = _lock_users_by_external_id(bot, grants)
    erasure_times = _get_erasure_times(bot, grants.keys() - users.keys())
    new_user_ids = [
        user_id for user_id in grants.keys() - users.keys() - erasure_times.keys() if grants[user_id]
    ]
    users |= _create_users(bot, new_user_ids)
    # Read again, because the insert blocks until a concurrent erasure commits.
    erasure_times |= _get_erasure_times(bot, new_user_ids)
    for user_id in erasure_times.keys() & users.keys():
        if users[user_id].consent == Consent.UNDECIDED:
            users.pop(user_id).delete()
    granting_users = [
        user for user_id, user in users.items() if grants[user_id] and user.consent == Consent.UNDECIDED
    ]
    _save_consent(granting_users, Consent.GRANTED, ALLOW_REVIEW_ACTOR)

    def get_user_or_reason(user_id: str) -> EndUser | DropReason:
        if user := users.get(user_id):
            return user if user.allow_review else _get_drop_reason(user.consent)
        return DropReason.ERASED if user_id in erasure_times else DropReason.NO_CONSENT

    return {user_id: get_user_or_reason(user_id) for user_id in grants}


def _get_drop_reason(consent: str) -> DropReason:
    """Return WITHDRAWN if the user's `consent` state is withdrawn, and NO_CONSENT otherwise."""
    return DropReason.WITHDRAWN if consent == Consent.WITHDRAWN else DropReason.NO_CONSENT


def lock_consenting_users(bot: Bot, user_ids: Collection[int]) -> None:
    """Lock the users with primary keys `user_ids` until the transaction ends.

    Raise ConsentError if any of them was erased or has not granted consent.
    """
    consents = [user.consent for user in _lock_users(bot, "id", user_ids)]
    if len(consents) < len(user_ids):
        raise make_consent_error(DropReason.ERASED)
    for consent in set(consents) - {Consent.GRANTED}:
        raise make_consent_error(_get_drop_reason(consent))


@transaction.atomic
def set_consent(bot: Bot, user_id: str, *, allow_review: bool, actor: str) -> EndUser:
    """Grant or withdraw consent for external id `user_id`, log `actor`, and return the user.

    A missing user is created, even after an erasure, whose time is then stored in `erased_at`. Withdrawal
    drops the user's transcripts and serving log; their memories are kept but no longer served.
    """
    user = _lock_users_by_external_id(bot, [user_id]).get(user_id)
    while user is None:  # a concurrently inserted row may be erased before it is locked
        user = _create_users(bot, [user_id]).get(user_id)
        if user and (erased_at := _get_erasure_times(bot, [user_id]).get(user_id)):
            user.erased_at = erased_at
            user.save(update_fields=["erased_at"])
    consent = Consent.GRANTED if allow_review else Consent.WITHDRAWN
    if user.consent != consent:
        _save_consent([user], consent, actor)
        if not allow_review:
            drop_transcripts(user.conversations.all(), reason=Run.Reason.NO_CONSENT)
            Serving.objects.filter(user=user).delete()
    return user


def _lock_users(bot: Bot, column: str, values: Collection[Any]) -> list[EndUser]:
    """Lock, in id order, and return the users of `bot` whose `column` is in `values`."""
    where = f"bot_id = %s AND {column} = ANY(%s) ORDER BY id FOR NO KEY UPDATE"
    return select_instances(EndUser, where, bot.pk, list(values)) if values else []


def _lock_users_by_external_id(bot: Bot, user_ids: Collection[str]) -> dict[str, EndUser]:
    return {user.external_id: user for user in _lock_users(bot, "external_id", user_ids)}


def _get_erasure_times(bot: Bot, user_ids: Collection[str]) -> dict[str, datetime]:
    """Map each erased external id in `user_ids` to the time of its latest erasure."""
    if not user_ids:
        return {}
    user_ids_by_digest = {bot.compute_digest("user", user_id): user_id for user_id in user_ids}
    erasures = Erasure.objects.filter(bot=bot, digest__in=list(user_ids_by_digest)).order_by("created_at")
    return {
        user_ids_by_digest[digest]: erased_at
        for digest, erased_at in erasures.values_list("digest", "created_at")
    }


def _create_users(bot: Bot, user_ids: Collection[str]) -> dict[str, EndUser]:
    """Insert the missing users among external ids `user_ids`; return all of them locked, by external id."""
    if not user_ids:
        return {}
    users = [EndUser(bot=bot, external_id=user_id) for user_id in sorted(user_ids)]
    EndUser.objects.bulk_create(users, ignore_conflicts=True)  # a concurrent first turn may insert too
    return _lock_users_by_external_id(bot, user_ids)


def _save_consent(users: list[EndUser], consent: Consent, actor: str) -> None:
    """Set `consent` on `users` and record a `ConsentEvent` by `actor` for each."""
    if not users:
        return
    for user in users:
        user.consent = consent
    EndUser.objects.filter(pk__in=[user.pk for user in users]).update(consent=consent)
    ConsentEvent.objects.bulk_create(ConsentEvent(user=user, consent=consent, actor=actor) for user in users)
