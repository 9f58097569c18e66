"""A terminal chat with memory: python bot.py USER_ID [--allow-review]

Needs HINDSIGHT_URL, HINDSIGHT_KEY, OPENAI_API_KEY and OPENAI_MODEL.
"""

import os
import sys
import uuid
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from openai import OpenAI

conversation_fields = {"user_id": sys.argv[1], "conversation_id": uuid.uuid4().hex}
if "--allow-review" in sys.argv:  # left out, the user's earlier decision stands
    conversation_fields["allow_review"] = "true"


def call_hindsight(path: str, **fields: str) -> str:
    """POST `fields` and `conversation_fields` to the API `path`. Return the response body, or "" on failure."""
    url = f"{os.environ['HINDSIGHT_URL']}/api/v1/{path}"
    headers = {"Authorization": f"Bearer {os.environ['HINDSIGHT_KEY']}"}
    request = Request(url, urlencode(conversation_fields | fields).encode(), headers)
    try:
        with urlopen(request, timeout=3) as reply:
            return reply.read().decode()
    except OSError as error:  # the chat goes on without memory
        print(f"No memory: {error}", file=sys.stderr)
        return ""


client = OpenAI()
history: list = []
for query in filter(None, map(str.strip, sys.stdin)):
    system = "You are a support assistant.\n\n" + call_hindsight("recall.txt", query=query)
    history.append({"role": "user", "content": query})
    reply = client.chat.completions.create(
        model=os.environ["OPENAI_MODEL"],
        messages=[{"role": "system", "content": system}, *history],
    )
    answer = reply.choices[0].message.content or ""
    history.append({"role": "assistant", "content": answer})
    print(answer)
    call_hindsight("turns", turn_id=str(len(history)), query=query, answer=answer)
