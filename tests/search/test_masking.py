import pytest

from qa_engine.masking import MASK, mask_secrets


@pytest.mark.parametrize(
    "text",
    [
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "export API_KEY=$(cat key.txt)",
        "--password $DB_PASSWORD",
        "password: <your password>",
        "Create a token https://example.com/v2/tokens",
    ],
)
def test_what_a_page_writes_in_a_secret_s_place_stays(text):
    assert mask_secrets(text) == text


@pytest.mark.parametrize("secret", ["$uperSecret", "$ECRET99x", "<3hunter", "{abc123}", "*star*"])
def test_a_secret_that_only_starts_like_a_placeholder_is_masked(secret):
    assert mask_secrets(f"first line\npassword={secret}\nlast line") == f"first line\npassword={MASK}\nlast line"


def test_masking_twice_changes_nothing():
    once = mask_secrets("token: abc123def\nAuthorization: Bearer opaque\nhttps://a:b@c/")
    assert mask_secrets(once) == once
