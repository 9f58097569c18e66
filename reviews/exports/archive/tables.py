"""Archive schema: lists every model and column as either archived or excluded."""

from dataclasses import dataclass
from typing import Any

from django.apps import apps
from django.db.models import Field, Model, QuerySet

from memories.models import Bot
from reviews.exports.archive import id_remapper

ARCHIVE_FORMAT = "hindsight-admin-bot"
# Adding a table or column keeps the version: an older archive restores it as empty or with its default.
# Renaming or reinterpreting one requires a new version and an upgrade step in `reader`.
ARCHIVE_VERSION = 1
MANIFEST_FILE_NAME = "hindsight-archive.json"


@dataclass(frozen=True)
class ArchiveTable:
    """Mapping between a model and its JSON Lines file in the archive."""

    name: str  # the manifest key and the stem of the .jsonl file; fixed by the archive format
    model_label: str
    columns: str  # space-separated field names
    bot_lookup: str = "bot"  # ORM lookup from the model to its bot
    excluded_columns: str = ""
    remap_ids: id_remapper.RowRemapFunction | None = None  # for ids outside foreign key columns

    @property
    def model(self) -> type[Model]:
        return apps.get_model(self.model_label)

    @property
    def fields(self) -> list[Field[Any, Any]]:
        """Return the model fields that are archived: those named in `columns`."""
        return [field for field in self.model._meta.concrete_fields if field.name in self.columns.split()]

    @property
    def has_auto_id(self) -> bool:
        return self.model._meta.auto_field is not None

    def get_rows(self, bot: Bot) -> QuerySet[Any, dict[str, Any]]:
        """Return `bot`'s rows as dicts of the archived columns, ordered by primary key."""
        rows = self.model._default_manager.filter(**{self.bot_lookup: bot.pk}).order_by("pk")
        return rows.values(*(field.attname for field in self.fields))


ARCHIVE_TABLES = [
    ArchiveTable(
        "bot",
        "memories.Bot",
        "id slug name language time_zone created_at hash_key serve_threshold serve_weak_hints cards_need_approval "
        "block_tokens audit_percent idle_minutes min_user_messages daily_token_budget transcript_days policy_text "
        "guidance card_sensitivity blocked_topics allowed_contacts",
        bot_lookup="pk",
    ),
    ArchiveTable(
        "import",
        "memories.Import",
        "id bot name actor created_at format size status percent counts reflection_started_at",
        excluded_columns="options problems error quotes_file",  # may contain text from the imported file
    ),
    ArchiveTable(
        "enduser",
        "memories.EndUser",
        "id bot external_id consent erased_at created_at last_seen_at secret_digests",
    ),
    ArchiveTable("consentevent", "memories.ConsentEvent", "id user consent actor created_at", "user__bot"),
    ArchiveTable("erasure", "memories.Erasure", "id bot digest actor counts created_at"),
    ArchiveTable("keptout", "memories.ExcludedConversation", "id bot digest reason"),
    ArchiveTable(
        "refusedturn",
        "memories.RefusedTurn",
        "id bot conversation_digest question_digest answer_digest turn_key",
    ),
    ArchiveTable("droppedturns", "memories.DroppedTurns", "id bot day reason count"),
    ArchiveTable(
        "conversation",
        "memories.Conversation",
        "id bot user external_id digest imported_by started_at last_message_at received_at message_count due_at "
        "on_hold reflected_count reflected_at last_run transcript_dropped_at has_excerpts expiry_announced_at "
        "speaker_digest secret_digests excluded_positions may_hold_excluded_turns",
    ),
    ArchiveTable(
        "message",
        "memories.Message",
        "id conversation position role content digest turn_key created_at utc_offset feedback feedback_comment "
        "awaits_audit",
        "conversation__bot",
    ),
    ArchiveTable(
        "run",
        "memories.Run",
        "id bot user conversation trigger actor status reason detail preview guidance model prompt_version audited "
        "sampled prompt_tokens completion_tokens steps_done steps_total trace created_at started_at finished_at",
        excluded_columns="batch",  # identifies a Rerun, which is excluded
    ),
    ArchiveTable(
        "memory",
        "memories.Memory",
        "id bot user kind text text_key issue_type details tags status confidence flags expires_at reviewed_at "
        "edited decided_at version topic similar_to merged_into occurred_at times_seen origin conversation run "
        "imported_by created_at due_on forgotten_at is_dated needs_comparison",
        remap_ids=id_remapper.remap_memory_ids,
    ),
    ArchiveTable("change", "memories.Change", "id bot action actor reason count run undoes created_at"),
    ArchiveTable(
        "evidence",
        "memories.Evidence",
        "id memory conversation position role quote start end occurred_at copied_by",
        "memory__bot",
    ),
    ArchiveTable(
        "repeat",
        "memories.CardFactLink",
        "id card fact exposure lines is_declared fact_text_key",
        "card__bot",
    ),
    ArchiveTable("derivation", "memories.FactDerivation", "id fact source", "fact__bot"),
    ArchiveTable(
        "redactedspan", "memories.RedactedSpan", "id message start end", "message__conversation__bot"
    ),
    ArchiveTable(
        "revision",
        "memories.Revision",
        "id change memory before after",
        "change__bot",
        remap_ids=id_remapper.remap_revision_ids,
    ),
    ArchiveTable(
        "tombstone",
        "memories.Tombstone",
        "id change bot user memory_id kind text_keys sources forgotten_at",
        remap_ids=id_remapper.remap_tombstone_ids,
    ),
    ArchiveTable(
        "runitem",
        "memories.RunItem",
        "id run kind outcome reason text quote memory rival applied_at unmatched_forget_at",
        "run__bot",
        excluded_columns="proposal",  # an unapplied preview must be re-run after a restore
    ),
    ArchiveTable("cardsource", "memories.CardSource", "id card user conversation is_checked", "user__bot"),
    ArchiveTable("personalterm", "memories.PersonalTerm", "id user category digest token_count", "user__bot"),
    ArchiveTable("identifierreport", "memories.IdentifierReport", "conversation", "conversation__bot"),
    ArchiveTable("keptcard", "memories.KeptCard", "id erasure card is_withheld", "erasure__bot"),
    ArchiveTable("tokenuse", "memories.TokenUse", "id bot day model prompt_tokens completion_tokens"),
    ArchiveTable(
        "serving",
        "memories.Serving",
        "id memory user conversation_digest occasion times first_served_at last_served_at",
        "memory__bot",
    ),
    ArchiveTable("usage", "memories.ServingTotal", "memory times_served last_served_at", "memory__bot"),
    ArchiveTable("finding", "reviews.Finding", "id bot rule memory wording keeper percent dismissed_at"),
    ArchiveTable(
        "savedcleanup",
        "reviews.SavedCleanup",
        "id bot name verb options filter created_at",
        remap_ids=id_remapper.remap_saved_cleanup_ids,
    ),
    ArchiveTable(
        "savedfilter",
        "reviews.SavedFilter",
        "id bot name query user",
        remap_ids=id_remapper.remap_saved_filter_ids,
    ),
    ArchiveTable("release", "reviews.Release", "id bot name actor blockers totals created_at"),
    ArchiveTable(
        "releasedcard",
        "reviews.ReleasedCard",
        "id release memory text details tags issue_type expires_at",
        "release__bot",
    ),
    ArchiveTable(
        "recallcheck",
        "reviews.RecallCheck",
        "id bot user question must memory phrase phrase_digest phrase_length created_at",
    ),
    ArchiveTable(
        "replayquestion", "reviews.ReplayQuestion", "id bot question expected user source created_at"
    ),
    ArchiveTable(
        "replay",
        "reviews.Replay",
        "id bot release actor model instructions status problem is_sample created_at",
    ),
    ArchiveTable("trial", "reviews.Trial", "id replay question expected user source done", "replay__bot"),
    ArchiveTable("trialmemory", "reviews.TrialMemory", "id trial memory", "trial__replay__bot"),
    ArchiveTable(
        "trialanswer",
        "reviews.TrialAnswer",
        "id trial with_memory text purged judged_right reason ruled_right ruled_by",
        "trial__replay__bot",
    ),
    ArchiveTable("alertrules", "reviews.AlertRules", "id bot backlog_days"),
]

# Reason for exclusion -> model labels.
EXCLUDED_MODELS = {
    "credentials or installation-specific data": [
        "memories.ApiKey",
        "memories.DifySource",
        "reviews.Delivery",
        "reviews.Destination",
        "reviews.Membership",
        "reviews.OneTimeLink",
        "reviews.Operator",
    ],
    "derived from archived data or from Dify": [
        "memories.EmbedderState",
        "memories.LastCall",
        "memories.Pull",
        "memories.PulledRating",
        "memories.SearchEntry",
        "reviews.Incident",
        "reviews.TopicVerdict",
    ],
    "job state; the resulting changes are in the history": [
        "memories.ExampleGeneration",
        "memories.UploadChunk",
        "reviews.BulkAction",
        "reviews.BulkBatch",
        "reviews.Rerun",
        "reviews.Scan",
        "reviews.TopicScan",
    ],
}
