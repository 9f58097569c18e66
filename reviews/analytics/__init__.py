"""Analytics reports: metrics, figures and the weekly digest."""
