"""URL patterns of the replay pages."""

from django.urls import path

from reviews.replay.views import questions as question_views
from reviews.replay.views import replays as replay_views

app_name = "replay"
urlpatterns = [
    path("", replay_views.list_replays, name="list"),
    path("start/", replay_views.request_replay_start, name="start"),
    path("<int:pk>/", replay_views.show_replay, name="detail"),
    path("<int:pk>/release/", replay_views.attach_replay_to_release, name="attach"),
    path("<int:pk>/stop/", replay_views.request_replay_stop, name="stop"),
    path("<int:pk>/resume/", replay_views.request_replay_resume, name="resume"),
    path("<int:pk>/delete/", replay_views.delete_replay, name="delete"),
    path("answers/<int:pk>/rule/", replay_views.submit_verdict_override, name="rule"),
    path("questions/", question_views.list_questions, name="questions"),
    path("questions/new/", question_views.add_question, name="add-question"),
    path("questions/import/", question_views.import_questions, name="import-questions"),
    path("questions/<int:pk>/edit/", question_views.edit_question, name="edit-question"),
    path("questions/<int:pk>/delete/", question_views.delete_question, name="delete-question"),
    path("dislikes/", question_views.list_disliked_replies, name="dislikes"),
    path("dislikes/<int:pk>/take/", question_views.add_question_from_dislike, name="take-dislike"),
]
