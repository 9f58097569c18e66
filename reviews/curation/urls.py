"""Dashboard routes for memories, cards, the review queue, conflicts, history, tags and ask."""

from django.urls import include, path

from reviews.curation.views import ask as ask_views
from reviews.curation.views import cards as card_views
from reviews.curation.views import conflicts as conflict_views
from reviews.curation.views import decisions as decision_views
from reviews.curation.views import history as history_views
from reviews.curation.views import memories as memory_views
from reviews.curation.views import queue as queue_views
from reviews.curation.views import removal as removal_views
from reviews.curation.views import tags as tag_views

decision_patterns = [
    path("memories/<int:pk>/row/", memory_views.show_memory_row, name="row"),
    path("memories/<int:pk>/approve/", decision_views.approve_memory, name="approve"),
    path("memories/<int:pk>/reject/", decision_views.reject_memory, name="reject"),
    path("memories/<int:pk>/done/", decision_views.complete_follow_up, name="tick-off"),
    path("memories/<int:pk>/edit/", decision_views.submit_memory_edit, name="edit"),
    path("memories/<int:pk>/purge/", removal_views.purge_memory, name="purge"),
    path("memories/<int:pk>/restore/", removal_views.restore_memory, name="restore"),
    path("changes/<int:pk>/undo/", decision_views.submit_change_undo, name="undo"),
]

memory_patterns = [
    path("", memory_views.list_memories, name="list"),
    path("<int:pk>/", memory_views.show_memory, name="detail"),
    path("filters/new/", memory_views.create_saved_filter, name="save-filter"),
    path("filters/<int:pk>/delete/", memory_views.delete_saved_filter, name="delete-filter"),
]

card_patterns = [
    path("", card_views.list_experience_cards, name="list"),
    path("new/", card_views.create_experience_card, name="write"),
    path("new/test/", card_views.show_card_test_result, name="test-new"),
    path("<int:pk>/test/", card_views.show_card_test_result, name="test"),
    path("<int:pk>/examples/", card_views.submit_example_query, name="add-example"),
]

queue_patterns = [
    path("", queue_views.show_review_queue, name="review"),
    path("<int:pk>/", queue_views.show_queue_item, name="item"),
    path("end/", queue_views.show_queue_end, name="end"),
]

conflict_patterns = [
    path("", conflict_views.list_conflicts, name="list"),
    path("<int:pk>/partners/", conflict_views.list_merge_candidates, name="pick"),
    path("<int:first>/<int:second>/settle/", conflict_views.submit_pair_resolution, name="settle"),
    path("<int:first>/<int:second>/merge/", conflict_views.merge_selected_pair, name="merge"),
]

history_patterns = [
    path("", history_views.list_changes, name="list"),
    path("<int:pk>/", history_views.show_change, name="change"),
    path("revisions/<int:pk>/revert/", history_views.submit_memory_revert, name="revert"),
]

tag_patterns = [
    path("ask/", ask_views.ask_question, name="ask"),
    path("topics/", tag_views.show_tag_timeline, name="timeline"),
    path("topics/cards/<int:pk>/", tag_views.show_timeline_entry, name="entry"),
    path("topics/cards/<int:pk>/close/", tag_views.close_open_item, name="close"),
]

urlpatterns = [
    path("", include((decision_patterns, "memory"))),
    path("", include((tag_patterns, "topics"))),
    path("queue/", include((queue_patterns, "queue"))),
    path("conflicts/", include((conflict_patterns, "conflicts"))),
    path("memories/", include((memory_patterns, "memories"))),
    path("history/", include((history_patterns, "history"))),
    path("cards/", include((card_patterns, "cards"))),
]
