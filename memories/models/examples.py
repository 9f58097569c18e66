"""Retry state and query expressions for generated example queries."""

from django.db import models
from django.db.models import Case, F, Func, OuterRef, Q, Subquery, When

from memories.models.history import Action, Revision
from memories.models.memories import Memory

# `Change.actor` of the job that generates example queries.
EXAMPLES_ACTOR = "example_queries"
IS_GENERATED_REVISION = Q(change__action=Action.REFLECT, change__actor=EXAMPLES_ACTOR)


class ExampleGeneration(models.Model):
    """Retry state of the job that generates example queries for one card."""

    memory = models.OneToOneField(Memory, models.CASCADE, primary_key=True, related_name="example_generation")
    # Hash of the card's text and details at the last attempt. A different hash resets `attempt_count`.
    content_hash = models.BigIntegerField()
    attempt_count = models.PositiveSmallIntegerField()
    retry_at = models.DateTimeField(null=True)  # null after a success or the last attempt


def exclude_generated_examples(memory_id_field: str = "pk") -> Case:
    """Return an expression for a memory's `details`, omitting `example_queries` if they were generated.

    They count as generated if they equal the list that the generation job last wrote. `memory_id_field` is
    the outer query's field that holds the memory id.
    """
    revisions = Revision.objects.filter(IS_GENERATED_REVISION, memory=OuterRef(memory_id_field))
    generated = Subquery(revisions.order_by("-pk").values("after__details__example_queries")[:1])
    return Case(
        When(~Q(details__has_key="example_queries"), then=F("details")),
        When(
            details__example_queries=generated,
            then=Func("details", template="(%(expressions)s - 'example_queries')"),
        ),
        default=F("details"),
        output_field=models.JSONField(),
    )
