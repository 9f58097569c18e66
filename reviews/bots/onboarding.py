"""Builds the onboarding steps: curl commands that lead from a new bot to its first recalled memory."""

import json
import re
import shlex
from dataclasses import dataclass

from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext as _

from memories.models import Bot, Status
from reviews.curation.queries import has_served_memories

SAMPLE_USER_ID, SAMPLE_CONVERSATION_ID = "trial-user", "trial-chat"


@dataclass(frozen=True)
class OnboardingStep:
    title: str
    text: str
    command: str
    is_done: bool
    fallback_command: str = ""  # for when the model extracts no memory


def build_onboarding_steps(request: HttpRequest, bot: Bot, key: str = "") -> list[OnboardingStep]:
    """Return the three onboarding steps, each with a curl command: record a turn, reflect on it, and recall.

    The commands authenticate with the API key `key`, or with `$BOT_KEY` if it is blank.
    """

    def build_curl_command(path: str, **fields: str) -> str:
        url = shlex.quote(request.build_absolute_uri(f"/api/v1/{path}"))
        plain_options, encoded_options = [], []
        for name, value in fields.items():
            if re.fullmatch(r"[\w-]+", value, re.ASCII):
                plain_options.append(f"-d {name}={value}")
            else:
                encoded_options.append(f"--data-urlencode {shlex.quote(f'{name}={value}')}")
        header = f'-H "Authorization: Bearer {key or "$BOT_KEY"}"'
        return " \\\n  ".join(
            filter(
                None,
                [
                    f"curl {url}",
                    header,
                    " ".join(plain_options[:2]),
                    " ".join(plain_options[2:]),
                    *encoded_options,
                ],
            )
        )

    sample_ids = {"user_id": SAMPLE_USER_ID, "conversation_id": SAMPLE_CONVERSATION_ID}
    query = _("I am allergic to wool, so please only suggest cotton.")
    answer = _("Noted. I will suggest cotton only.")
    profile = {"user_profile": {"requirements": [{"text": _("Is allergic to wool"), "confidence": 1}]}}
    external_reflection_command = build_curl_command(
        "reflections", **sample_ids, output=json.dumps(profile, ensure_ascii=False)
    )
    has_active_memory = bot.memories.filter(status=Status.ACTIVE).exists()
    if settings.CHAT_MODEL:
        text = _("The model reads the conversation. Left alone, that happens once the chat has gone quiet.")
        reflection_step = OnboardingStep(
            _("Learn from it"),
            text,
            build_curl_command(f"conversations/{SAMPLE_CONVERSATION_ID}/reflect", wait="true"),
            has_active_memory,
            external_reflection_command,
        )
    else:
        text = _("No model is configured yet, so this call hands in what one would have found.")
        reflection_step = OnboardingStep(
            _("Learn from it"), text, external_reflection_command, has_active_memory
        )
    return [
        OnboardingStep(
            _("Record a turn"),
            _(
                "Your bot sends this after each reply. Nothing is stored without allow_review=true, the user's consent."
            ),
            build_curl_command(
                "turns", **sample_ids, turn_id="1", allow_review="true", query=query, answer=answer
            ),
            bot.conversations.exists(),
        ),
        reflection_step,
        OnboardingStep(
            _("Recall it"),
            _("Your bot asks for this before each reply, and puts the answer in its prompt."),
            build_curl_command("recall.txt", user_id=SAMPLE_USER_ID, query=_("Which sweater should I buy?")),
            has_served_memories(bot),
        ),
    ]
