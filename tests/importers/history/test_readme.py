import pytest

from qa_engine.importers.sources.git.readme import description_in


@pytest.mark.parametrize(
    ("paragraphs", "description"),
    [
        (["[![ci](a.svg)](b)", "Fine hats for [everyone][all].", "Run it daily."], "Fine hats for everyone."),
        (["This repository holds:", "- the `cart`.\n- the till"], "This repository holds: the cart; the till."),
        (["It sells hats. Start it with:", "```\nmake\n```"], "It sells hats."),
        (["Start it with this:", "```\nmake\n```", "Open a browser now."], ""),
        (["**Note**: main may be broken.", "Acme Shop is a till for hats."], "Acme Shop is a till for hats."),
        (["See the news on version 2.", "This project provides tills."], "This project provides tills."),
        (["Please read the manual first.", "Docker is a must here."], ""),
    ],
)
def test_the_description_is_what_says_what_the_repository_is(paragraphs, description):
    assert description_in("\n\n".join(["# Shop", *paragraphs]), "shop") == description
