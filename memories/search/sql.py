"""Sets of memories as precompiled SQL. Building a QuerySet takes three times as long as executing it."""

from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone
from psycopg import sql

from memories.db.prepared import open_prepared_cursor
from memories.models import Bot, Consent, EndUser, Memory

_PLACEHOLDER_BOT_ID, _PLACEHOLDER_USER_ID = -1, -2


class MemorySubquery(NamedTuple):
    """A SELECT of the `id`, `kind`, `occurred_at` and `text` of some memories."""

    sql: str
    params: tuple[Any, ...]
    # Whether to prepare the statement, which requires that one plan suits all parameter values.
    is_prepared: bool = False

    @classmethod
    def from_queryset(cls, memories: QuerySet[Memory]) -> MemorySubquery:
        """Compile `memories` to an unordered subquery of `id`, `kind`, `occurred_at` and `text`."""
        return cls(*memories.order_by().values("id", "kind", "occurred_at", "text").query.sql_with_params())

    def select(self, columns: str, clauses: str, *params: Any) -> MemorySubquery:
        """Return a SELECT of `columns` from this subquery, aliased `memory`, followed by `clauses`.

        `params` are the parameters of `clauses`.
        """
        statement = f"SELECT {columns} FROM ({self.sql}) AS memory {clauses}"
        return MemorySubquery(statement, self.params + params, self.is_prepared)

    def fetch_rows(self) -> list[tuple[Any, ...]]:
        with open_prepared_cursor(binary=True) if self.is_prepared else connection.cursor() as cursor:
            cursor.execute(self.sql, self.params)
            return cursor.fetchall()


def quote_sql_literal(value: Any) -> str:
    """Return `value` as an SQL literal, with "%" escaped.

    A generic plan cannot use a partial index whose predicate depends on a parameter, so such values are
    inlined.
    """
    return sql.quote(value).replace("%", "%%")


def get_servable_user_memories(bot: Bot, user: EndUser) -> QuerySet[Memory]:
    """Return the servable memories that belong to `user`, which excludes experience cards."""
    return Memory.objects.servable(bot, user).filter(user=user)


def get_servable_user_subquery(bot: Bot, user: EndUser) -> MemorySubquery:
    """Return `get_servable_user_memories` as a prepared subquery. The caller must check consent."""
    return _bind_subquery_template(_get_subquery_templates()[0], bot.pk, user.pk)


def get_servable_cards_subquery(bot: Bot) -> MemorySubquery:
    """Return a prepared subquery for the experience cards of `bot` that recall may serve now."""
    return _bind_subquery_template(_get_subquery_templates()[1], bot.pk, None)


@cache
def _get_subquery_templates() -> tuple[MemorySubquery, MemorySubquery]:
    """Return the templates for a user's servable memories and for a bot's servable cards."""
    bot, user = Bot(pk=_PLACEHOLDER_BOT_ID), EndUser(pk=_PLACEHOLDER_USER_ID, consent=Consent.GRANTED)
    return _compile_subquery_template(get_servable_user_memories(bot, user)), _compile_subquery_template(
        Memory.objects.servable(bot)
    )


def _compile_subquery_template(memories: QuerySet[Memory]) -> MemorySubquery:
    """Compile `memories` with all values inlined, except the placeholder ids and the current time."""

    def is_parameter(value: Any) -> bool:
        return isinstance(value, datetime) or value in (_PLACEHOLDER_BOT_ID, _PLACEHOLDER_USER_ID)

    statement, params, _ = MemorySubquery.from_queryset(memories)
    statement %= tuple("%s" if is_parameter(value) else quote_sql_literal(value) for value in params)
    return MemorySubquery(statement, tuple(filter(is_parameter, params)), is_prepared=True)


def _bind_subquery_template(template: MemorySubquery, bot_id: int, user_id: int | None) -> MemorySubquery:
    """Return `template` with `bot_id`, `user_id` and the current time as its parameters."""
    ids, now = {_PLACEHOLDER_BOT_ID: bot_id, _PLACEHOLDER_USER_ID: user_id}, timezone.now()
    return template._replace(params=tuple(ids.get(value, now) for value in template.params))
