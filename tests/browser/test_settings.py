"""Browser tests of settings, keys, operator accounts and the API reference."""

from playwright.sync_api import expect

from reviews.models import Operator, OperatorRole
from tests.support.api_client import ApiClient
from tests.support.factories import reload_row
from tests.support.operators import PASSWORD


def read_one_time_secret(tab):
    """Return the secret in the dialog, close the dialog, and assert that the page no longer shows the secret."""
    secret = tab.page.locator("#dialog pre").text_content()
    tab.assert_accessible()
    tab.page.get_by_role("button", name="I have copied it").click()
    expect(tab.page.locator("body")).not_to_contain_text(secret)
    return secret


def test_saving_one_section_keeps_unsaved_input_in_another(tab, bot):
    page = tab.visit("settings:general")
    page.get_by_label("Guidance for reflection").fill("Not saved yet")
    page.get_by_label("Confidence needed to serve").fill("0.85")
    tab.press_keys("Enter")
    tab.expect_toast("Saved.")
    expect(page.get_by_label("Guidance for reflection")).to_have_value("Not saved yet")
    assert (reload_row(bot).serve_threshold, reload_row(bot).guidance) == (0.85, "")
    tab.assert_accessible()


def test_key_is_created_and_revoked_and_model_connection_is_tested(tab, chat_model):
    page = tab.visit("settings:keys")
    tab.press_keys("n")
    page.get_by_label("Name").fill("Staging")
    tab.press_keys("Enter")
    api = ApiClient(read_one_time_secret(tab))
    assert api.post("recall", user_id="ann").status_code == 200

    page.get_by_role("row", name="Staging").get_by_role("button", name="Revoke").click()
    page.locator("#dialog").get_by_role("button", name="Revoke").click()
    tab.expect_toast("The key no longer works.")
    assert api.post("recall", user_id="ann").status_code == 401

    page.get_by_role("link", name="Models").click()
    page.get_by_role("button", name="Test connection").click()
    expect(page.get_by_text("It answered in")).to_be_visible()
    tab.assert_accessible()


def test_operator_is_invited_promoted_and_resets_their_password(tab, open_tab, bot):
    page, invitee_tab = tab.visit("settings:operators"), open_tab()
    page.get_by_role("button", name="Invite an operator").click()
    page.get_by_role("button", name="Create link").click()
    invitee_tab.page.goto(read_one_time_secret(tab))
    invitee_tab.assert_accessible()
    for name, value in {"username": "lin", "password1": PASSWORD, "password2": PASSWORD}.items():
        invitee_tab.page.locator(f"[name={name}]").fill(value)
    invitee_tab.press_keys("Enter")
    expect(invitee_tab.page.get_by_role("heading", name="Overview")).to_be_visible()

    page.reload()
    page.get_by_label("Role of lin").select_option(label="Admin")
    tab.expect_toast("Role changed.")
    assert Operator.objects.get(username="lin").get_role(bot) == OperatorRole.ADMIN

    page.get_by_role("button", name="Reset password").click()
    invitee_tab.page.goto(read_one_time_secret(tab))
    for name in ("new_password1", "new_password2"):
        invitee_tab.page.locator(f"[name={name}]").fill("a longer staple")
    invitee_tab.press_keys("Enter")
    invitee_tab.expect_toast("Password changed.")


def test_superuser_deactivates_an_account_and_changes_own_password(tab, open_tab):
    root_tab = open_tab(Operator.objects.create_superuser("root", password=PASSWORD))
    root_tab.page.goto("/accounts/")
    root_tab.page.get_by_label("Actions for mei").click()
    root_tab.assert_accessible()
    root_tab.page.get_by_role("button", name="Deactivate").click()
    root_tab.expect_toast("Saved.")
    assert not reload_row(tab.operator).is_active

    root_tab.page.goto("/password/")
    for name, value in {
        "old_password": PASSWORD,
        "new_password1": "a staple 9",
        "new_password2": "a staple 9",
    }.items():
        root_tab.page.locator(f"[name={name}]").fill(value)
    root_tab.press_keys("Enter")
    root_tab.expect_toast("Password changed.")


def test_the_api_reference_works_under_the_content_security_policy(open_tab):
    page = open_tab().page
    page.goto("/api/v1/docs")
    page.get_by_text("Record one question and its answer").click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()
