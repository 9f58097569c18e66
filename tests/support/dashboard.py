"""A test client for dashboard pages."""

import json

from django.urls import reverse

from tests.support.operators import make_logged_in_client


class DashboardClient:
    """Requests one bot's pages as one operator. Pages are named as in `reverse`, without the slug."""

    def __init__(self, operator, bot):
        self.operator, self.bot, self.client = operator, bot, make_logged_in_client(operator)

    def build_url(self, name, *args):
        return reverse(name, args=[self.bot.slug, *args])

    def get(self, name, *args, **query):
        return self.client.get(self.build_url(name, *args), query)

    def get_text(self, name, *args, **query):
        response = self.get(name, *args, **query)
        assert response.status_code == 200
        return response.text

    def post(self, name, *args, **data):
        """POST `data` with the header that htmx sends."""
        return self.client.post(self.build_url(name, *args), data, headers={"HX-Request": "true"})


def get_htmx_events(response):
    return json.loads(response.get("HX-Trigger", "{}"))


def get_toast(response):
    (toast,) = get_htmx_events(response)["toasts"]["items"]
    return toast
