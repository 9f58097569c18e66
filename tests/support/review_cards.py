"""Scripted notes replies for review cards whose links may be missing."""

from tests.support.chat_server import make_operations_reply


def make_card_reply(*operations, relies_on=None, **review):
    """Return `make_operations_reply`, but with no `relies_on` field in the reply if `relies_on` is None."""
    build_reply = make_operations_reply(*operations, relies_on=relies_on, **review)
    return lambda request: {
        name: value
        for name, value in build_reply(request).items()
        if name != "relies_on" or relies_on is not None
    }
