"""Runs scripts/translate on a copy of the source, and checks that the catalogue is complete and compiled."""

import os
import shutil
import subprocess
import sys
from gettext import GNUTranslations
from pathlib import Path

import pytest

REPOSITORY_ROOT = Path(__file__).parents[2]
CATALOGUE_PATH = Path("hindsight_admin/locale/zh_Hans/LC_MESSAGES/django")


@pytest.fixture(scope="module")
def extracted_catalogue(tmp_path_factory):
    if not shutil.which("msgfmt"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "NO GETTEXT: install it to check the translations."
        )
    copy_root = tmp_path_factory.mktemp("translate")
    for directory in ("hindsight_admin", "memories", "reviews", "scripts", "templates"):
        shutil.copytree(
            REPOSITORY_ROOT / directory, copy_root / directory, ignore=shutil.ignore_patterns("__pycache__")
        )
    environment = os.environ | {"PYTHON": sys.executable}
    subprocess.run([copy_root / "scripts/translate"], env=environment, check=True, capture_output=True)
    return copy_root / CATALOGUE_PATH


@pytest.mark.parametrize("filter_option", ["--untranslated", "--only-fuzzy"])
def test_every_string_has_a_finished_chinese_translation(extracted_catalogue, filter_option):
    entries = subprocess.check_output(
        ["msgattrib", filter_option, extracted_catalogue.with_suffix(".po")], text=True
    )
    assert entries.split("\n\n")[1:] == [], "Run scripts/translate, fill these in, and run it again."


def test_the_compiled_catalogue_is_up_to_date(extracted_catalogue):
    def read_translations(catalogue):
        with catalogue.with_suffix(".mo").open("rb") as compiled:
            return {source: text for source, text in GNUTranslations(compiled)._catalog.items() if source}

    assert (
        read_translations(extracted_catalogue).items()
        - read_translations(REPOSITORY_ROOT / CATALOGUE_PATH).items()
        == set()
    )
