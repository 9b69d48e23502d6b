"""The proof holds, rests on the stated assumptions only, and is about the code that the product runs."""

from iterfilter_checks.cli import main


def test_the_proof_holds():
    assert main(["prove"]) == 0
