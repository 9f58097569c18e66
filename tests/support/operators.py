"""Creates operators and logged-in test clients."""

from django.test import Client

from reviews.models import Membership, Operator, OperatorRole

PASSWORD = "correct horse battery"


def make_operator(bot, role=OperatorRole.CURATOR, name=None):
    operator = Operator.objects.create_user(name or f"{bot.slug}-{role.name.lower()}", password=PASSWORD)
    Membership.objects.create(operator=operator, bot=bot, role=role)
    return operator


def make_logged_in_client(operator):
    client = Client()
    client.force_login(operator, backend="django.contrib.auth.backends.ModelBackend")
    return client
