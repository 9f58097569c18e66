"""Django configuration of the reviews app."""

from django.apps import AppConfig


class ReviewsConfig(AppConfig):
    name = "reviews"

    def ready(self) -> None:
        """Register the signal receivers in `reviews.masking` and `reviews.receivers`."""
        from reviews import masking, receivers  # noqa: F401 - connects the signal receivers
