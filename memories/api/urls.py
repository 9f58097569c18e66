"""Routes under /api/v1 that accept a bot key."""

from django.urls import path

from memories.api.views import ask as ask_views
from memories.api.views import capture as capture_views
from memories.api.views import dify as dify_views
from memories.api.views import forget as forget_views
from memories.api.views import recall as recall_views
from memories.api.views import reflections as reflection_views
from memories.api.views import users as user_views

urlpatterns = [
    path("recall", recall_views.RecallView.as_view()),
    path("recall.txt", recall_views.RecallTextView.as_view()),
    path("search", recall_views.SearchView.as_view()),
    path("ask", ask_views.AskView.as_view()),
    path("dify/retrieval", dify_views.DifyRetrievalView.as_view()),
    path("turns", capture_views.TurnCreateView.as_view()),
    path("conversations", capture_views.ConversationCreateView.as_view()),
    path("conversations/<text:conversation_id>/reflect", capture_views.ConversationReflectView.as_view()),
    path("conversations/<text:conversation_id>", capture_views.ConversationStateView.as_view()),
    path("feedback", capture_views.FeedbackCreateView.as_view()),
    path("forget", forget_views.ForgetView.as_view()),
    path("reflections", reflection_views.ReflectionCreateView.as_view()),
    path("users/<text:user_id>/consent", user_views.UserConsentView.as_view()),
    path("users/<text:user_id>", user_views.UserEraseView.as_view()),
]
