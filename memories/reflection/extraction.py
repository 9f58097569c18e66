"""Makes the model calls of one run, and returns their validated drafts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from memories.llm.client import MAX_TRACE_CHARACTERS, ChatClient, ChatModelError, Prompt
from memories.models import Conversation, Flag, Kind, Role, Run, RunItem
from memories.privacy.masking import mask_reported_secrets
from memories.reflection import forget_requests, prompts, served, traces, validation
from memories.reflection.drafts import MemoryDraft
from memories.reflection.evidence import EvidenceVerifier
from memories.reflection.example_queries import get_customer_languages
from memories.reflection.exclusions import Exclusion, apply_exclusions, refuse_without_text
from memories.reflection.profile_edits import format_profile_entry
from memories.reflection.prompt_profile import PromptProfile, load_prompt_profile
from memories.reflection.schemas import Audit, Extraction, Notes, TopicAudit, TopicNotes
from memories.reflection.transcript import TranscriptPart, blank_quotes
from memories.text.secrets import mask_secrets

HANDLES_PER_STEP = 100_000  # more than the items of any reply, so that each step's handles are distinct


@dataclass
class _NotesStep:
    """One notes call. It keeps its reply, which is validated again after a later call reports a secret."""

    index: int
    part: TranscriptPart
    profile: PromptProfile
    notes: Notes
    drafts: list[MemoryDraft] = field(default_factory=list)
    exclusions: list[Exclusion] = field(default_factory=list)


class DraftExtractor:
    """Extracts the drafts of `run` from `parts`, the whole transcript of `conversation`.

    `served_texts` are the user's memories that the bot was served.
    """

    def __init__(
        self,
        run: Run,
        conversation: Conversation,
        client: ChatClient,
        parts: Sequence[TranscriptPart],
        served_texts: Sequence[str],
    ) -> None:
        self.run, self.bot, self.conversation, self.client = run, run.bot, conversation, client
        self.parts, self.served_texts = parts, served_texts
        self.guidance = run.bot.guidance if run.guidance is None else run.guidance
        self.topics = run.bot.blocked_topic_list
        self.secret_masks: list[Callable[[str], str]] = []
        self.steps: list[_NotesStep] = []
        self.has_excluded_text = False

    def extract_drafts(
        self,
        notes_parts: Sequence[TranscriptPart],
        audit_parts: Sequence[TranscriptPart],
        on_step: Callable[[], None],
    ) -> list[MemoryDraft]:
        """Return the drafts that the chat model extracts from the transcript parts, in merge order.

        `notes_parts` are sent first, with the notes prompt, which yields facts and review cards.
        `audit_parts` are then sent for experience cards, without the secrets, blocked topics and forgotten
        statements that the notes identified. Call `on_step` after each part. Raise `ChatModelError` if a
        request fails.
        """
        try:
            drafts, exclusions = self._extract_notes(notes_parts, on_step) if notes_parts else ([], [])
            drafts += self._extract_issues(audit_parts, exclusions, on_step) if audit_parts else []
        finally:
            if self.has_excluded_text:
                self.client.trace.clear()
        apply_exclusions(drafts, exclusions)
        return sorted(drafts, key=_get_merge_order)

    def get_user_identifiers(self) -> list[str] | None:
        """Return the user's names, handles and addresses that the model reported in its notes replies.

        Return None if there was no such reply, or if one lacked the `identifiers` field.
        """
        if not self.steps or any("identifiers" not in step.notes.model_fields_set for step in self.steps):
            return None
        return [identifier for step in self.steps for identifier in step.notes.identifiers]

    def _extract_notes(
        self, parts: Sequence[TranscriptPart], on_step: Callable[[], None]
    ) -> tuple[list[MemoryDraft], list[Exclusion]]:
        """Send `parts` with the notes prompt; return the drafts, and the blocked or forgotten statements.

        The drafts are facts, close and forget operations, and review cards. Call `on_step` after each part.
        """
        user_texts = [line.text for part in parts for line in part.own_lines if line.role == Role.USER]
        stored_profile = profile = load_prompt_profile(self.run, user_texts)
        for index, part in enumerate(parts):
            step = self._request_notes(index, part, profile)
            if _has_wrong_language(step.drafts):
                step = self._request_notes(index, part, profile, names_language=True)
            self.steps.append(step)
            profile = profile.with_drafts(step.drafts)
            on_step()
        if self.secret_masks:
            for step in self.steps:
                self._validate_notes(step)
        drafts = [draft for step in self.steps for draft in step.drafts]
        exclusions = [exclusion for step in self.steps for exclusion in step.exclusions]
        for step in self.steps:
            exclusions += self._resolve_forget_requests(step, stored_profile, drafts)
        return drafts, exclusions

    def _request_notes(
        self, index: int, part: TranscriptPart, profile: PromptProfile, *, names_language: bool = False
    ) -> _NotesStep:
        """Send `part` and `profile` with the notes prompt, and return the reply with its verified drafts.

        `index` is the part's index among those sent. `names_language` adds an explicit instruction on the
        language of the reply.
        """
        entries = [self._mask_text(format_profile_entry(entry)) for entry in profile.entries]
        transcript = self._mask_part(part).render()
        prompt = prompts.build_notes_prompt(part.language, transcript, self.guidance, entries, self.topics)
        if names_language:
            prompt = prompts.add_language_instruction(part.language, prompt)
        notes = self._complete(prompt, TopicNotes if self.topics else Notes)
        self.has_excluded_text |= any(fact.is_blocked_topic or fact.op == "forget" for fact in notes.facts)
        step = _NotesStep(index, part, profile, notes)
        self._validate_notes(step)
        return step

    def _validate_notes(self, step: _NotesStep) -> None:
        """Convert the model's reply `step.notes` into verified `step.drafts` and `step.exclusions`.

        Every secret reported so far is masked in them.
        """
        verifier = EvidenceVerifier(self._mask_part(step.part), self.served_texts)
        step.drafts, step.exclusions = validation.make_drafts_from_notes(
            self.bot,
            self._mask_reply_secrets(step.notes),
            verifier,
            step.profile,
            -step.index * HANDLES_PER_STEP - 1,
        )
        for draft in step.drafts:
            draft.part, draft.text = step.index, self._mask_text(draft.text)

    def _resolve_forget_requests(
        self, step: _NotesStep, stored_profile: PromptProfile, drafts: list[MemoryDraft]
    ) -> list[Exclusion]:
        """Ask the model which other memories the forget requests in `step` cover; return their exclusions.

        Each gets a forget operation in `drafts`. The model is asked only if a request has no target, or the
        user has facts that `stored_profile` omits.
        """
        requests = [draft for draft in step.drafts if draft.operation == "forget" and not draft.refused]
        searched_requests = [request for request in requests if request.target_id is None]
        if requests and forget_requests.has_unshown_facts(self.run, stored_profile):
            searched_requests = requests
        exclusions = []
        for request in {request.source.quote: request for request in searched_requests}.values():
            part = self._mask_part(step.part)
            try:
                targets = forget_requests.find_forget_targets(self.run, self.client, part, request, drafts)
            except ChatModelError as error:
                if request.target_id is None or error.reason == Run.Reason.UNAVAILABLE:
                    raise
                # The entries that the notes named are still forgotten.
                self.run.detail = str(error)
                continue
            draft_by_handle = {draft.handle: draft for draft in drafts}
            for reference in targets.keys() - {
                draft.target_id for draft in drafts if draft.operation == "forget" and not draft.refused
            }:
                target, target_draft = targets[reference], draft_by_handle.get(reference)
                if target_draft and target.kind == Kind.REVIEW:
                    refuse_without_text(target_draft, RunItem.Reason.FORGOTTEN)
                    continue
                if request.target_id is not None:
                    request = request.model_copy(update={"handle": min(draft.handle for draft in drafts) - 1})
                    drafts.append(request)
                request.target_id, request.kind = reference, Kind(target.kind)
                source = target_draft.source if target_draft else None
                exclusions.append(Exclusion(RunItem.Reason.FORGOTTEN, reference, target.text, source))
        return exclusions

    def _extract_issues(
        self, parts: Sequence[TranscriptPart], exclusions: Sequence[Exclusion], on_step: Callable[[], None]
    ) -> list[MemoryDraft]:
        """Return the experience card drafts of `parts`, which are sent without the quotes of `exclusions`."""
        languages = get_customer_languages(self.bot)
        message_texts = [self._mask_text(line.text) for part in self.parts for line in part.own_lines]
        forgotten_ids = [item.reference for item in exclusions if item.reason == RunItem.Reason.FORGOTTEN]
        served_texts = served.load_auditable_texts(self.conversation, forgotten_ids)
        # The merge has yet to redact the statements, and a request may repeat what it asks to forget.
        sources = [item.source for item in exclusions if item.source] + [
            draft.source for step in self.steps for draft in step.drafts if draft.operation == "forget"
        ]
        evidence = self.conversation.evidence.filter(memory__in=forgotten_ids)
        quotes = [
            *((source.position, source.quote) for source in sources),
            *evidence.values_list("position", "quote"),
        ]
        drafts: list[MemoryDraft] = []
        for index, original_part in enumerate(parts, len(self.steps)):
            part = self._mask_part(original_part).rewrite(
                lambda position, text: blank_quotes(position, text, quotes)
            )
            prompt = prompts.build_audit_prompt(
                part.language,
                part.render(with_tools=True),
                self.guidance,
                self.bot.policy_text,
                languages,
                served_texts=served.select_relevant_texts(served_texts, part.text),
                blocked_topics=self.topics,
            )
            part_drafts = self._request_issues(prompt, part, message_texts)
            if _has_wrong_language(part_drafts):
                prompt = prompts.add_language_instruction(part.language, prompt)
                part_drafts = self._request_issues(prompt, part, message_texts)
            for number, draft in enumerate(part_drafts, 1):
                draft.part, draft.handle = index, -index * HANDLES_PER_STEP - number
            drafts += part_drafts
            on_step()
        return drafts

    def _request_issues(
        self, prompt: Prompt, part: TranscriptPart, message_texts: Sequence[str]
    ) -> list[MemoryDraft]:
        """Send the audit `prompt` for `part`, and return its verified experience card drafts.

        Set `has_excluded_text` if an issue concerns a blocked topic.
        """
        audit = self._mask_reply_secrets(self._complete(prompt, TopicAudit if self.topics else Audit))
        self.has_excluded_text |= any(issue.is_blocked_topic for issue in audit.issues)
        verifier = EvidenceVerifier(part, self.served_texts)
        return validation.make_drafts_from_audit(self.bot, audit, verifier, message_texts)

    def _complete[SchemaT: BaseModel](self, prompt: Prompt, schema: type[SchemaT]) -> SchemaT:
        """Send `prompt` and return the model's reply as `schema`.

        Secrets that the model reports, even in an invalid reply, are masked in the stored conversation and in
        the trace. That also happens if `ChatModelError` is raised.
        """
        client, reply = self.client, None
        trace_start, reply_start = len(client.trace), len(client.raw_replies)
        try:
            reply = client.complete_structured(prompt, schema)
        finally:
            entries, raw_replies = client.trace[trace_start:], client.raw_replies[reply_start:]
            secrets = [secret for text in raw_replies for secret in traces.find_reported_secrets(text)]
            secrets += reply.secrets if isinstance(reply, Extraction) else []
            # Text outside a valid reply is not labelled by topic, so a bot with blocked topics keeps none.
            if self.topics:
                raw_replies = [""] * (len(raw_replies) - 1) + [reply.model_dump_json() if reply else ""]
            for entry in entries:
                entry["reply"] = ""  # until masking has succeeded
            if secret_mask := mask_reported_secrets(self.conversation, secrets):
                self.secret_masks.append(secret_mask.mask_text)
                for entry in client.trace:
                    entry["reply"] = traces.mask_reply(entry["reply"], secret_mask.mask_text)
            for entry, text in zip(entries, raw_replies, strict=False):
                masked_text = traces.mask_reply(traces.remove_secrets_field(text), self._mask_text)
                entry["reply"] = mask_secrets(masked_text[:MAX_TRACE_CHARACTERS])
        return reply

    def _mask_text(self, text: str) -> str:
        """Return `text` with every secret reported so far masked."""
        for mask_text in self.secret_masks:
            text = mask_text(text)
        return text

    def _mask_part(self, part: TranscriptPart) -> TranscriptPart:
        """Return `part` with every secret reported so far masked."""
        return part.rewrite(lambda _position, text: self._mask_text(text)) if self.secret_masks else part

    def _mask_reply_secrets[SchemaT: BaseModel](self, reply: SchemaT) -> SchemaT:
        """Return `reply` with the reported secrets masked in its free-text fields."""
        return traces.mask_fields(reply, self._mask_text) if self.secret_masks else reply


def _has_wrong_language(drafts: Sequence[MemoryDraft]) -> bool:
    """Return whether any unrefused draft has the `WRONG_LANGUAGE` flag."""
    return any(Flag.WRONG_LANGUAGE in draft.flags and not draft.refused for draft in drafts)


def _get_merge_order(draft: MemoryDraft) -> tuple[int, int, int]:
    """Return the sort key (stage, message position, quote offset) by which `draft` is merged.

    Stage 1 has the close and forget operations on other drafts, stage 2 the review cards, and stage 0 the
    rest. Of two values with equal timestamps, the later in the transcript therefore supersedes the earlier.
    """
    if draft.operation == "add":
        stage = 2 if draft.kind == Kind.REVIEW else 0
    else:
        stage = 1 if (draft.target_id or 0) < 0 else 0
    return stage, draft.source.position or 0, draft.source.start
