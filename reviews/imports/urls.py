"""URL routes of the import pages."""

from django.urls import path

from reviews.imports import views

app_name = "imports"
urlpatterns = [
    path("", views.list_imports, name="list"),
    path("upload/", views.upload_import_file, name="upload"),
    path("paste/", views.paste_transcript, name="paste"),
    path("chat-log.csv", views.download_chat_log_template, name="log-template"),
    path("experience-cards.csv", views.download_cards_template, name="cards-template"),
    path("<int:pk>/", views.show_import, name="detail"),
    path("<int:pk>/preview/", views.preview_import, name="preview"),
    path("<int:pk>/stop/", views.request_import_stop, name="stop"),
    path("<int:pk>/reflect/", views.request_import_reflection, name="reflect"),
    path("<int:pk>/problems.csv", views.download_import_errors, name="problems"),
]
