from tests.samples import proposing

PASSWORD, HIDDEN = "Maple" + "7731qq", "Otter" + "4066zz"
FIRST = f"Check the staging box, the login is <private>admin / {HIDDEN}</private>. The password is {PASSWORD}"


def test_a_secret_of_a_turn_that_was_distilled_before_stays_out_of_the_next_request(machine, api):
    machine.repo()
    api.answer(proposing())
    machine.run("distill", machine.transcript(FIRST, "Checking.", session="one"))
    later = ("Now try the database too, and tell me what you used", f"{PASSWORD}, then {HIDDEN}.")
    request = machine.run("distill", "--dry-run", machine.transcript(*later, session="one")).stdout
    assert "staging box" not in request
    assert "[redacted], then [redacted]." in request
