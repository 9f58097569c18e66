"""URL routes of the list and archive downloads."""

from django.urls import path

from reviews.exports import views

app_name = "exports"
urlpatterns = [
    path("memories/", views.export_memories, name="memories"),
    path("conversations/", views.export_conversations, name="conversations"),
    path("users/", views.export_users, name="users"),
    path("archive/", views.export_archive, name="archive"),
]
