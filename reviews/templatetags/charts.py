"""Template tags for analytics charts."""

from typing import Any

from django import template

from reviews.analytics.chart_layout import compute_chart_layout
from reviews.analytics.figures import Figure

register = template.Library()


@register.inclusion_tag("analytics/figure.html", takes_context=True)
def figure_card(context: template.RequestContext, figure: Figure) -> dict[str, Any]:
    """Render a card with the chart of `figure`, its table and a link to its CSV."""
    query = context["request"].GET.copy()
    query["csv"] = figure.key
    layout = compute_chart_layout(figure) if figure.chart and not figure.is_empty else None
    return {"figure": figure, "layout": layout, "csv_url": f"?{query.urlencode()}"}
