"""URL routes of the alerts page."""

from django.urls import path

from reviews.alerts import views

app_name = "alerts"
urlpatterns = [
    path("", views.show_alerts, name="page"),
    path("rules/", views.edit_alert_rules, name="rules"),
    path("new/<slug:service>/", views.add_destination, name="add"),
    path("<int:pk>/edit/", views.edit_destination, name="edit"),
    path("<int:pk>/test/", views.send_destination_test, name="test"),
    path("<int:pk>/delete/", views.delete_destination, name="delete"),
]
