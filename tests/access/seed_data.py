"""Creates a bot with rows in every table, all with the same few ids, so that one id is valid in any URL."""

import re
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.apps import apps
from django.db import connection, models, transaction
from django.utils import timezone
from model_bakery import baker

from memories import changes
from memories.bots import create_bot
from memories.models import Bot, Kind, Memory
from reviews.conversations import reruns
from reviews.models import OneTimeLink, Operator, OperatorRole
from tests.support.api_client import ApiClient
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.chats import get_memory_block, post_and_reflect
from tests.support.factories import make_card, make_change, make_fact, to_queryset
from tests.support.jobs import run_queued_jobs
from tests.support.operators import make_operator

IDS_PER_TABLE = 4
READ_ONLY_STATEMENT_PATTERN = re.compile(r"[\s(]*(SELECT|SET|SAVEPOINT|RELEASE|ROLLBACK)\b")


@dataclass
class SeedData:
    bot: Bot
    secret: str  # occurs in all of the bot's text
    base_id: int  # row ids start at base_id + 1
    keys: dict
    operators: dict

    @property
    def ids(self):
        return [self.base_id + offset for offset in range(1, IDS_PER_TABLE + 1)]

    @property
    def external_ids(self):
        return {"user_id": f"{self.bot.slug}-user", "conversation_id": f"{self.bot.slug}-chat"}


def create_seed_data(slug, secret, chat_model):
    """Create the bot `slug`, its keys and operators, and rows whose text contains `secret`."""
    base_id = _align_sequences()
    bot_with_keys = create_bot(slug, f"Bot {secret}", policy_text=secret, guidance=secret)
    operators = {
        role: make_operator(bot_with_keys.bot, role, f"{secret}-{role.name}") for role in OperatorRole
    }
    seed_data = SeedData(
        bot_with_keys.bot,
        secret,
        base_id,
        {"bot": bot_with_keys.bot_key, "admin": bot_with_keys.admin_key},
        operators,
    )
    bot, api, quote = bot_with_keys.bot, ApiClient(bot_with_keys.bot_key), f"I keep {secret} bees"

    fact = make_fact_payload(f"Keeps {secret} bees", quote)
    chat_model.queue_replies(
        "notes",
        make_notes_reply(fact),
        make_notes_reply(fact, make_fact_payload(f"Sails to {secret}", f"I sail to {secret}")),
    )
    user_id, conversation_id = seed_data.external_ids.values()
    user = post_and_reflect(
        api, f"{quote}. I sail to {secret}.", secret, user=user_id, id=conversation_id
    ).user
    memory = Memory.objects.get(bot=bot)
    make_fact(user, f"Keeps no {secret} bees", status="pending", flags=["duplicate"], similar_to=memory)
    make_card(bot, f"Promised a {secret} refund")
    make_fact(user, f"Asked about {secret}", Kind.REVIEW, tags=[secret])
    changes.approve_memories(to_queryset(memory), make_change(bot, secret, secret))
    get_memory_block(api, secret, user=user_id, conversation_id=conversation_id)
    reruns.start_rerun(bot, bot.conversations.all(), secret, guidance=secret)
    run_queued_jobs()
    OneTimeLink.objects.issue_token(timedelta(days=1), bot=bot, note=secret)
    bot.bulk_actions.create(verb="reject", state="cancelled", actor=secret)
    bot.destinations.create(name=secret, service="webhook", address=secret)  # not a URL, so nothing is sent
    user.conversations.get().messages.filter(role="assistant").update(feedback="bad")
    bot.imports.create(name=secret, actor=secret, size=1)

    for model in apps.get_app_config("reviews").get_models():
        _get_or_create_first_row(model, seed_data)
    bot.keys.update(last_used_at=timezone.now() + timedelta(hours=1))  # so that using one writes nothing
    return seed_data


def _align_sequences():
    """Set every sequence to one unused multiple of 1,000, and return it."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT (coalesce(max(last_value), 0) / 1000 + 1) * 1000 FROM pg_sequences")
        base_id = max(cursor.fetchone()[0], 7_000_000)
        cursor.execute("SELECT setval(sequencename::text, %s) FROM pg_sequences", [base_id])
    return base_id


def _get_or_create_first_row(model, seed_data):
    """Return the first row of `model` in `seed_data`, generating it and its required relations if absent."""
    if model is Operator:
        return seed_data.operators[OperatorRole.ADMIN]
    has_auto_id = isinstance(model._meta.pk, models.AutoField)
    if has_auto_id and (row := model.objects.filter(pk__gt=seed_data.base_id).order_by("pk").first()):
        return row
    values = {}
    for field in model._meta.concrete_fields:
        if field.is_relation and (not field.null or field.related_model is Bot):
            values[field.name] = _get_or_create_first_row(field.related_model, seed_data)
        elif type(field) in (models.CharField, models.TextField) and not field.choices:
            values[field.name] = seed_data.secret[: field.max_length]
    return baker.make(model, **values)


def dump_rows(seed_data=None, table_pattern=""):
    """Return the rows of the tables that match `table_pattern`; with `seed_data`, only those with its ids."""
    table_names = connection.introspection.table_names()
    row_pattern = rf"[(,]{seed_data.base_id // 1000}\d\d\d[,)]" if seed_data else ""
    selects = [f"SELECT '{name}', row::text FROM \"{name}\" AS row" for name in table_names]
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT * FROM ({' UNION ALL '.join(selects)}) AS every (name, row) WHERE row ~ %s AND name ~ %s",
            [row_pattern, table_pattern],
        )
        return set(cursor)


@contextmanager
def record_writes_and_roll_back():
    """Yield a list of the block's SQL statements that may write, and roll them back at the end.

    An empty list makes a slow `dump_rows` comparison unnecessary.
    """
    writes = []

    def record_statement(execute, sql, *arguments):
        if not READ_ONLY_STATEMENT_PATTERN.match(str(sql)):
            writes.append(sql)
        return execute(sql, *arguments)

    with transaction.atomic(), connection.execute_wrapper(record_statement):
        yield writes
        transaction.set_rollback(True)
